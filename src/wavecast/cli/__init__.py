"""The `wavecast` command. A subcommand imports its numerics only when it runs, so help is quick."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from wavecast.cli import init, invert, plan, predict, solve


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(prog="wavecast", description="Waves, and neural operators for them.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for command in (init, plan, solve, predict, invert):
        command.add_to(commands)
    options = vars(parser.parse_args(arguments))
    try:
        options.pop("run")(**options)
    except BrokenPipeError:  # as after `| head`
        os._exit(141)
    except (ValueError, OSError) as error:
        sys.exit(f"wavecast: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
