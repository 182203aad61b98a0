"""Start the workflow in a folder, and compare what two folders hold."""

import hashlib
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

REPOSITORY = Path(__file__).resolve().parents[1]


@dataclass
class Study:
    folder: Path
    console: Path  # every start adds to it
    arguments: list[str]

    def start(self) -> subprocess.Popen[bytes]:
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "snakemake", "-s", str(REPOSITORY / "Snakefile")]
        with self.console.open("a") as console:
            self._began = console.tell()
            return subprocess.Popen(
                [*command, *self.arguments],
                cwd=self.folder,
                stdout=console,
                stderr=console,
                start_new_session=True,
            )

    def said(self) -> str:
        """Since the last start."""
        return self.console.read_bytes()[self._began :].decode(errors="replace")

    def finish(self, process: subprocess.Popen[bytes] | None = None) -> None:
        require(not (process or self.start()).wait(), f"The run failed:\n{self.said()[-3000:]}")


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"FAILED. {complaint}")


def wait_for(condition: Callable[[], object], process: subprocess.Popen[bytes]) -> bool:
    """False if the process ends first."""
    while process.poll() is None:
        if condition():
            return True
        time.sleep(0.05)
    return False


def contents(folder: Path) -> dict[str, str | None]:
    """A digest of each result's numbers. It is None for a file that holds times or pictures."""
    return {str(file.relative_to(folder)): _digest(file) for file in _results(folder)}


def require_same(folder: Path, expected: dict[str, str | None], *, whole: bool = True) -> None:
    """Unless `whole`, files may be missing, but none may differ."""
    found = contents(folder)
    names = found.keys() | expected.keys() if whole else found.keys()
    wrong = sorted(name for name in names if found.get(name, "") != expected.get(name, ""))
    require(not wrong, f"{len(wrong)} files in {folder} differ or are missing: {wrong[:10]}")
    if whole:
        left = [*folder.glob("data/**/*.partial"), *folder.glob("results/**/*.partial")]
        require(not left, f"Unfinished writes were left behind: {left}")
        compared = sum(digest is not None for digest in found.values())
        require(compared, f"There is nothing to compare in {folder}.")
        print(
            f"The same {len(found)} files, and in {compared} of them the same numbers, bit for bit."
        )


def _results(folder: Path) -> Iterator[Path]:
    for file in [*folder.glob("data/*/**/*"), *folder.glob("results/*/**/*")]:
        parts = file.relative_to(folder).parts
        hidden = any(part.startswith(".") or part == "logs" for part in parts)
        if not hidden and file.is_file():
            yield file


def _digest(file: Path) -> str | None:
    """Settings are left out, because they hold digests of code that may not matter."""
    if ".zarr/" in str(file) and file.name != "zarr.json":
        pieces = [file.read_bytes()]
    elif file.name == "model.safetensors":
        pieces = [array.tobytes() for _, array in sorted(load_file(file).items())]
    elif file.suffix == ".npz":
        with np.load(file) as arrays:
            # An inversion's history has the time in its first column.
            numbers = [
                arrays[name][:, 1:] if name == "history" else arrays[name]
                for name in sorted(arrays)
                if "seconds" not in name
            ]
        pieces = [array.tobytes() for array in numbers if array.dtype.kind in "fc"]
    elif file.suffix == ".csv" and (
        "evaluations" in file.parts or file.name in ("errors.csv", "history.csv")
    ):
        pieces = [pd.read_csv(file).filter(regex="^(?!.*seconds)").to_csv().encode()]
    else:
        return None
    return hashlib.sha256(b"".join(pieces)).hexdigest()
