"""`wavecast solve`."""

from argparse import SUPPRESS
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavecast.cli import options as shared
from wavecast.cli.outputs import PICTURES, check_output

if TYPE_CHECKING:
    from wavecast.cli.job import Job


def add_to(commands: Any) -> None:
    about = "Solve the Helmholtz equation in a velocity model."
    parser = commands.add_parser("solve", help=about, description=about, epilog=shared.RANGES)
    parser.set_defaults(run=run)
    shared.add_job(parser, trained=False)
    # Passed on only when given, so that the defaults are written once, in wavecast.solve.
    option = parser.add_argument_group("the solver", argument_default=SUPPRESS).add_argument
    option("--tolerance", help="the relative L² error allowed (default: 0.001)", type=float)
    option("--boundary", help="absorbing (the default), or pml for a perfectly matched layer")
    option("--method", help="auto (the default, and the fastest), hdg or fd")
    option("--order", help="of hdg's polynomials", type=int)
    option("--mesh-size", help="in m, for hdg and fd, in place of the tolerance", type=float)
    shared.add_reading(parser, "reading MODEL")


def run(
    model: Path,
    *,
    frequencies: list[shared.Range],
    sources: list[tuple[shared.Range, shared.Range]],
    receivers: list[tuple[shared.Range, shared.Range]] | None,
    window: tuple[shared.Ends, shared.Ends] | None,
    out: Path | None,
    plot: Path | None,
    **options: Any,
) -> None:
    if not (out or plot):
        raise ValueError("Give --out, --plot or both.")
    check_output("--out", out, (".npy", ".zarr"), [model])
    check_output("--plot", plot, PICTURES, [model])
    medium = shared.read(model, **shared.take_reading(options))
    from wavecast.cli.job import Job, points_of, values_of, window_of

    with shared.command_errors():
        job = Job(
            window_of(medium, window) if window else medium,
            values_of(frequencies),
            points_of(sources),
            points_of(receivers) if receivers else None,
        )
        _solve(job, options, out, plot)


def _solve(job: "Job", options: dict[str, Any], out: Path | None, plot: Path | None) -> None:
    from wavecast.cli.job import solver_settings
    from wavecast.cli.picture import SHOWN, draw, evenly_spread
    from wavecast.cli.results import result_writer

    solver = solver_settings(**options)
    job.announce(
        "Solving for", "with " + ", ".join(f"{key} {value}" for key, value in solver.items())
    )
    shown = dict.fromkeys(evenly_spread(job, SHOWN) if plot else ())
    settings = {"command": "solve", "solver": solver}
    with (
        result_writer(out, job, {"pressure": complex}, settings) as write,
        job.progress() as frequencies,
    ):
        for index, frequency in frequencies:
            pressure = job.solved(frequency, **options)
            write(index, {"pressure": pressure})
            shown |= {case: pressure[case[1]].copy() for case in shown if case[0] == index}
            del pressure  # before the next frequency needs the memory
    if plot:
        draw(plot, job, shown)
