"""`wavecast init`."""

import shlex
from pathlib import Path
from typing import Any


def add_to(commands: Any) -> None:
    about = "Make a working directory for the workflow. No file in it is overwritten."
    parser = commands.add_parser("init", help=about, description=about)
    parser.set_defaults(run=run)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder, new or not")


def run(folder: Path) -> None:
    from wavecast.workspace import initialise

    if kept := list(initialise(folder)):
        print(*kept, "To take the package's, move yours away and run this again.", "", sep="\n")
    print(
        "The working directory is ready. To run every stage, in minutes:\n"
        f"  cd {shlex.quote(str(folder))}\n"
        "  snakemake --cores 2 --configfile config/quick.yaml"
    )
