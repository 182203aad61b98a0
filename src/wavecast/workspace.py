"""The workflow's files in an installed package, and the working directories that use them.

A directory holds copies of the configs and profiles, which are the user's to edit. Its rules stay
in the package, so that they always match the code.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wavecast.files import atomic_path

PACKAGE = Path(__file__).parent
# Where a wheel puts them; an editable install leaves them in the checkout.
SHIPPED = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parents[1]
COPIED = ("config", "profiles", "examples")
# The digests of the package's files at the last `wavecast init`.
RECORD = ".wavecast-init.json"
SNAKEFILE = '''"""Runs the rules of the installed wavecast on config/config.yaml."""

from wavecast.workspace import include_rules

include_rules(workflow)
'''


def initialise(folder: Path) -> Iterator[str]:
    """Add the files that `folder` lacks, with a line on each that differs from the package's."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder, new or not.")
    if os.path.lexists(folder / "Snakefile") and not _has_our_snakefile(folder, "include_rules"):
        raise ValueError(
            f"{folder} has a Snakefile that wavecast init did not write. Name another folder."
        )
    shipped = _files(SHIPPED, COPIED)
    for name, content in (shipped | {"Snakefile": SNAKEFILE.encode()}).items():
        if not os.path.lexists(path := folder / name):
            with atomic_path(path) as temporary:
                temporary.write_bytes(content)
        elif name in shipped and not (path.is_file() and path.read_bytes() == content):
            yield f"Kept {path}, which differs from {SHIPPED / name}."
    record = {"format_version": 1, "wavecast": version("wavecast"), "files": _digests(shipped)}
    with atomic_path(folder / RECORD) as temporary:
        temporary.write_text(json.dumps(record, indent=2))


def include_rules(workflow: Any) -> None:
    """Working directories call this for good, so it must keep its name and argument."""
    workflow.include(SHIPPED / "Snakefile", overwrite_default_target=True)


def snakefile_for(folder: Path) -> Path:
    """That of a working directory or a checkout, and elsewhere the package's."""
    return (folder if _has_our_snakefile(folder, __name__) else SHIPPED) / "Snakefile"


def warn_if_stale(folder: Path, rules: Path) -> None:
    """`folder` holds the config, and `rules` the Snakefile with the rules."""
    if SHIPPED.is_relative_to(PACKAGE) and (
        _files(rules, ["workflow/rules"]) != _files(SHIPPED, ["workflow/rules"])
    ):
        print(
            f"The rules in {rules} are not those of the installed wavecast, and may not fit it. "
            "Install that checkout with `pip install --editable`, or use `wavecast init`.",
            file=sys.stderr,
        )
    if (folder / RECORD).is_file():
        then = json.loads((folder / RECORD).read_text())["files"]
        now = _digests(_files(SHIPPED, COPIED))
        if changed := [name for name in now if now[name] != then.get(name)]:
            print(
                f"Since `wavecast init`, the package's {', '.join(changed)} changed. This run "
                "uses your copies. Run `wavecast init .` to compare them and end this notice.",
                file=sys.stderr,
            )


def _has_our_snakefile(folder: Path, mark: str) -> bool:
    return (folder / "Snakefile").is_file() and mark.encode() in (folder / "Snakefile").read_bytes()


def _files(root: Path, folders: Iterable[str]) -> dict[str, bytes]:
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for folder in folders
        for path in sorted((root / folder).rglob("[!.]*"))
        if path.is_file() and path.suffix != ".pyc"
    }


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
