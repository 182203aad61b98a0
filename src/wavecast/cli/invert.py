"""`wavecast invert`."""

import sys
from math import isclose
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavecast import inversion_options as usual
from wavecast.cli.options import add_reading, flag, numbers, read, take_reading
from wavecast.cli.outputs import check_output

if TYPE_CHECKING:
    from wavecast.inversion.estimate import Estimate, Step


def add_to(commands: Any) -> None:
    about = "Recover a wave speed from survey data."
    parser = commands.add_parser("invert", help=about, description=about)
    parser.set_defaults(run=run)

    def option(name: str, text: str, default: Any = None, **more: Any) -> None:
        shown = ",".join(f"{each:g}" for each in default) if isinstance(default, tuple) else default
        text += "" if default is None else f" (default: {shown})"
        parser.add_argument(name, help=text, default=default, **more)

    def efforts(name: str) -> str:
        return ", ".join(f"{getattr(each, name)} for {key}" for key, each in usual.METHODS.items())

    option("data", "a survey's .npz file, or a data set's .zarr folder", type=Path, metavar="DATA")
    option("--out", "write the estimate to this .npz file", type=Path, required=True)
    option("--plot", "draw it in this .png file, and a .pdf beside it", type=Path)
    option("--sample", "which one of a data set (default: 0)", type=int)
    option("--method", "kalman is ensemble Kalman inversion", "lbfgs", choices=usual.METHODS)
    option("--forward", "solver, born, or the folder of a trained run", usual.SOLVER)
    option("--start", "a speed in m/s, or a velocity file on the data's grid", usual.START)
    option(
        "--lengths",
        "the prior's, as fractions of the sides",
        usual.LENGTHS,
        type=numbers,
        metavar="X,Z",
    )
    option("--smoothness", "the prior's", usual.SMOOTHNESS, type=float, metavar="NU")
    option(
        "--speed-range", "the prior's, in m/s", usual.SPEED_RANGE, type=numbers, metavar="LOW,HIGH"
    )
    option("--frequencies", "use only these of the data's", type=numbers, metavar="HZ,HZ")
    option("--iterations", f"at most, a frequency (default: {efforts('iterations')})", type=int)
    option("--members", f"of the ensemble (default: {efforts('members')})", type=int)
    option("--seed", "of the ensemble", 0, type=int)
    add_reading(parser, "reading the file of --start", without="spacing")


def run(
    data: Path, *, out: Path, plot: Path | None, sample: int | None, start: str, **settings: Any
) -> None:
    inputs = [data, Path(str(start))]
    check_output("--out", out, [".npz"], inputs)
    check_output("--plot", plot, [".png"], inputs)
    check_output("--plot", plot and plot.with_suffix(".pdf"), [".pdf"], inputs)
    from wavecast.inversion.observations import Observations

    survey = Observations.load(data, sample)
    first = _start(start, survey.spacing, take_reading(settings))
    from wavecast.inversion.recovery import invert

    estimate = invert(survey, start=first, watcher=_Progress(), **settings)
    estimate.save(out)
    _summarise(estimate)
    if plot:
        from wavecast.report.figures.inversions import plot_inversions

        label = f"{estimate.method}, {estimate.forward}"
        title = data.name + (f", sample {sample or 0}" if data.is_dir() else "")
        plot_inversions({label: estimate}, plot.with_suffix(""), title=title, note="")


def _start(given: str, spacing: tuple[float, float], reading: dict[str, Any]) -> Any:
    try:
        speed = float(given)
    except ValueError:
        return _start_from(given, spacing, reading)
    if reading:
        raise ValueError(f"{flag(next(iter(reading)))} is for a velocity file, given as --start.")
    return speed


def _start_from(given: str, spacing: tuple[float, float], reading: dict[str, Any]) -> Any:
    model = read(given, spacing=spacing, **reading)
    stated = model.about.get("stated_spacing", spacing)
    if not all(isclose(*pair, rel_tol=1e-4) for pair in zip(stated, spacing, strict=True)):
        raise ValueError(
            f"{given} has nodes {stated[0]:g} by {stated[1]:g} m apart, but the data's grid has "
            f"{spacing[0]:g} by {spacing[1]:g} m. Resample it."
        )
    return model.speed


class _Progress:
    """A line when the frequency changes, and otherwise every few seconds."""

    def __init__(self) -> None:
        self._frequency, self._seconds = 0.0, 0.0

    def __call__(self, step: "Step") -> None:
        if step.frequency != self._frequency or step.seconds > self._seconds + 5:
            self._frequency, self._seconds = step.frequency, step.seconds
            line = f"{step.seconds:4.0f} s: misfit {step.misfit:.4f} at {step.frequency:g} Hz"
            print(line, file=sys.stderr)


def _summarise(estimate: "Estimate") -> None:
    pairs = zip(estimate.misfits, estimate.frequencies, strict=True)
    misfits = ", ".join(f"{misfit:.4f} at {frequency:g} Hz" for misfit, frequency in pairs)
    print(f"Misfit after {estimate.seconds:.0f} s: {misfits}. The noise is {estimate.noise:g}.")
    if estimate.truth is not None:
        before, after, _ = estimate.scores()
        depth = min(usual.DEPTH, estimate.spacing[1] * (len(estimate.speed) - 1))
        print(f"Error in the top {depth:g} m: {after:.0f} m/s, from {before:.0f} m/s.")
    if not estimate.fits:
        print(
            "The estimate does not explain the data, so do not trust it. Try more iterations or "
            "members, lower frequencies, another start or a better forward map. Check that the "
            "pressure is that of a unit source, with time as exp(-iωt).",
            file=sys.stderr,
        )
