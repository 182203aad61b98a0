"""Time and memory of drawing geology, reading velocity files and cutting windows, on one core.

Each job runs at its usual size and at ten times that. The larger model is BP 2004's size.
"""

import tempfile
import tracemalloc
from functools import partial
from itertools import islice
from pathlib import Path

import h5py
import numpy as np
import segyio
from measuring import seconds
from scipy.io import savemat

from wavecast.fields.geology import KINDS, sample_geology
from wavecast.velocity import read_velocity
from wavecast.velocity.windows import Windows

SHAPES = (604, 1706), (1911, 5395)


def measured(job):
    took = seconds(job)
    tracemalloc.start()  # apart, because tracing is slow
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{took:.2f} s, {peak / 1e6:.0f} MB"


def save_hdf5(path, speed):
    with h5py.File(path, "w") as file:
        file["vp"] = speed


WRITERS = {
    "segy": lambda path, speed: segyio.tools.from_array2D(str(path), speed.T.copy()),
    "npy": np.save,
    "mat": lambda path, speed: savemat(path, {"vp": speed}),
    "hdf5": save_hdf5,
    "text": lambda path, speed: np.savetxt(path, speed.astype(int), "%d", ","),
}


def cut(model, count):
    windows = Windows(model, (1270, 1270))
    return windows.cut(list(islice(windows.corners(0, []), count)), (128, 128))


def main(folder):
    print("| job | usual | ten times |\n|---|---|---|")
    for kind in KINDS:
        cells = [measured(partial(sample_geology, count, kind)) for count in (100, 1000)]
        print(f"| 100 samples of `{kind}` at 128² | {' | '.join(cells)} |")
    speeds = [sample_geology(1, "salt", shape=shape, extent=(67e3, 12e3))[0] for shape in SHAPES]
    for name, write in WRITERS.items():
        cells, path = [], folder / f"model.{name}"
        read = partial(read_velocity, path, spacing=(12.5, 6.25), quiet=True)
        for speed in speeds:
            write(path, speed)
            read()  # the first call imports the libraries
            cells.append(measured(read))
        print(f"| Read {SHAPES[0][0]} × {SHAPES[0][1]} nodes as `{name}` | {' | '.join(cells)} |")
    model = read_velocity(folder / "model.npy", spacing=(12.5, 6.25), quiet=True)
    cells = [measured(partial(cut, model, count)) for count in (100, 1000)]
    print(f"| 100 windows at 128² | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
