"""Time and memory of `wavecast.solve` across sizes, tolerances and methods, on one core.

Each row runs in a new process: its first call pays the set-up, and its peak memory is its own.
"""

import time
from functools import partial

from measuring import in_new_process, peak_megabytes, seconds

import wavecast

ROWS = {
    "128², tolerance 1e-2": (128, 1, {"tolerance": 1e-2}),
    "128²": (128, 1, {}),
    "128², tolerance 1e-4": (128, 1, {"tolerance": 1e-4}),
    "128², `hdg`": (128, 1, {"method": "hdg"}),
    "128², `fd`": (128, 1, {"method": "fd"}),
    "128², 640 sources": (128, 1, {"sources": [(1.9 * i, 10) for i in range(640)]}),
    "128², batch of 640": (128, 640, {}),
    "405² (10× the area)": (405, 1, {}),
    "1280² (100× the area)": (1280, 1, {}),
}


def measure(side, batch, changes):
    job = {"spacing": 10, "frequency": 15, "sources": (610, 10), "threads": 1} | changes
    # The training family's 127 m correlation length, whatever the size.
    speeds = wavecast.sample_speeds(batch, shape=(side, side), lengths=(12.7 / (side - 1),) * 2)
    wavecast.solve(speeds[0, :9, :9], **job | {"sources": [(5, 5)] * 6})  # loads the machine code
    solve = partial(wavecast.solve, speeds, **job)
    first, *later = (1e3 * seconds(solve, time.perf_counter) for _ in range(4))
    return first, min(later), peak_megabytes()


if __name__ == "__main__":
    print("| Problem | First call, ms | Later calls, ms | Process peak, MB |\n|---|---|---|---|")
    for name, row in ROWS.items():
        first, later, peak = in_new_process(measure, *row)
        print(f"| {name} | {first:,.0f} | {later:,.1f} | {peak:,.0f} |", flush=True)
