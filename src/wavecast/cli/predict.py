"""`wavecast predict`."""

import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavecast.cli import options as shared
from wavecast.cli.outputs import PICTURES, check_output

if TYPE_CHECKING:
    from wavecast.prediction import Surrogate
    from wavecast.velocity.model import VelocityModel


def add_to(commands: Any) -> None:
    about = "Predict wavefields in a velocity model with a trained network."
    parser = commands.add_parser("predict", help=about, description=about, epilog=shared.RANGES)
    parser.set_defaults(run=run)
    option = parser.add_argument
    option("trained", help="a trained run's folder, or born", metavar="RUN")
    shared.add_job(parser, trained=True)
    option(
        "--check",
        help="solve too, and give the error, its map and both times",
        action="store_true",
    )
    option(
        "--rescale",
        help="squeeze or stretch the model onto the run's domain, which makes it another medium",
        action="store_true",
    )
    option("--tolerance", help="the error that born aims for (default: 0.02)", type=float)
    option("--device", help="cpu or cuda (default: cuda when present)")
    shared.add_reading(parser, "reading MODEL")


def run(
    trained: str,
    model: Path,
    *,
    frequencies: list[shared.Range] | None,
    sources: list[tuple[shared.Range, shared.Range]] | None,
    receivers: list[tuple[shared.Range, shared.Range]] | None,
    window: tuple[shared.Ends, shared.Ends] | None,
    out: Path | None,
    plot: Path | None,
    check: bool,
    rescale: bool,
    tolerance: float | None,
    device: str | None,
    **reading: Any,
) -> None:
    if not (out or plot or check):
        raise ValueError("Give --out, --plot or --check.")
    inputs = [model, Path(trained)]
    check_output("--out", out, (".npy", ".zarr"), inputs)
    check_output("--plot", plot, PICTURES, inputs)
    medium = shared.read(model, **reading)
    from wavecast.cli.job import Job, points_of, values_of, window_of
    from wavecast.cli.prediction import CHECKED, Prediction, trained_survey
    from wavecast.cli.results import npy_file

    if check and out and out.suffix == ".npy":
        for name in CHECKED:
            check_output("--check", npy_file(out, name), (".npy",), inputs)
    with shared.command_errors(), warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", UserWarning)
        surrogate = _load(trained, device)
        domain = surrogate.task.extent
        medium = window_of(medium, window, surrogate.task) if window else medium
        medium = _rescaled(medium, domain) if rescale else _fitting(medium, domain)
        usual = trained_survey(surrogate, medium)
        job = Job(
            medium,
            values_of(frequencies) if frequencies else usual.frequencies,
            points_of(sources) if sources else usual.sources,
            points_of(receivers) if receivers else usual.receivers,
        )
        settings = {"command": "predict", "run": trained, "rescaled": rescale}
        Prediction(surrogate, job, tolerance, check).make(out, plot, settings)
    for doubt in dict.fromkeys(str(each.message) for each in doubts):
        print(f"Warning: {shared.in_command_terms(doubt)}", file=sys.stderr)


def _load(trained: str, device: str | None) -> "Surrogate":
    from wavecast.prediction import Surrogate, load

    surrogate = load(trained, device=device)
    if not isinstance(surrogate, Surrogate):
        raise ValueError(
            f"{trained} is a sweep's run, which maps fields of another equation, and not wave "
            "speeds to wavefields. Use it from Python, as wavecast.load(run).predict(field)."
        )
    return surrogate


def _fitting(medium: "VelocityModel", domain: tuple[float, float]) -> "VelocityModel":
    from wavecast.prediction.request import spans_domain

    if spans_domain(medium.extent, domain):
        return medium
    (left, top), (width, depth) = medium.origin, domain
    advice = f"Give a --window of that size, such as --window {left:g}:{left + width:g},"
    advice += f"{top:g}:{top + depth:g}"
    if medium.extent[0] < width or medium.extent[1] < depth:
        advice = "Check --spacing and any --window (n nodes span n - 1 spacings)"
    raise ValueError(
        f"The medium is {medium.extent[0]:g} m wide and {medium.extent[1]:g} m deep, but the run "
        f"was trained for {width:g} m by {depth:g} m. {advice}; or use wavecast solve; or give "
        "--rescale, to scale it to that size, which makes it another medium."
    )


def _rescaled(medium: "VelocityModel", domain: tuple[float, float]) -> "VelocityModel":
    along_x, along_z = (new / old for new, old in zip(domain, medium.extent, strict=True))
    print(
        f"Rescaled by {along_x:.3g} along x and {along_z:.3g} along z. The result is that of the "
        "scaled medium, and positions count from its corner.",
        file=sys.stderr,
    )
    return medium.scaled_onto(domain)
