"""`wavecast plan`."""

from pathlib import Path
from typing import Any


def add_to(commands: Any) -> None:
    about = "Estimate a study's jobs, core-hours and disk, and run nothing."
    parser = commands.add_parser("plan", help=about, description=about)
    parser.set_defaults(run=run)
    parser.add_argument(
        "presets",
        nargs="*",
        type=Path,
        metavar="CONFIG",
        help="as after snakemake's --configfile (default: config/config.yaml alone)",
    )
    parser.add_argument(
        "--config",
        dest="changes",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="as for snakemake",
    )


def run(presets: list[Path], changes: list[str]) -> None:
    from wavecast.planning.forecast import forecast

    print(forecast(presets, changes))
