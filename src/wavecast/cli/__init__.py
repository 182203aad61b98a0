"""The `wavecast` command. A subcommand imports its numerics only when it runs, so help is quick."""

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from wavecast.cli import init, invert, plan, predict, solve
from wavecast.collector import seldom_collecting


def program() -> None:
    """`main`, in a process of its own."""
    with seldom_collecting():
        try:
            main()
        finally:
            gc.freeze()  # or Python searches all of torch once more on its way out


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
    except (KeyboardInterrupt, SystemError) as error:
        if not _is_interrupt(error):
            raise
        sys.exit(130)


def _is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C in a compiled function reaches us as the cause of Numba's SystemErrors."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
