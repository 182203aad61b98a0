"""An inversion's cost at its usual size and at ten times that, each in a process of its own.

python benchmarks/inversion.py
"""

import time

import numpy as np
from measuring import in_new_process, peak_megabytes

import wavecast

CASES = {
    "L-BFGS": (128, 64, {"iterations": 30, "members": 1}),
    "L-BFGS, 10× the area": (405, 64, {"iterations": 10, "members": 1}),
    "L-BFGS, 10× the sources": (128, 640, {"iterations": 10, "members": 1}),
    "Kalman, 100 members": (128, 64, {"method": "kalman", "members": 100}),
    "Kalman, 1,000 members": (128, 64, {"method": "kalman", "members": 1000}),
    "Kalman, 100 members, 10× the area": (405, 64, {"method": "kalman", "members": 100}),
}


def measure(nodes, sources, effort):
    width, lengths = 10 * (nodes - 1), [12.7 / (nodes - 1)] * 2
    data = wavecast.Observations.simulate(
        wavecast.sample_speeds(1, shape=(nodes, nodes), lengths=lengths)[0],
        spacing=10,
        frequencies=[7],
        sources=[(x, 10) for x in np.linspace(0, width, sources)],
        receivers=[(x, 30) for x in np.linspace(0, width, 128)],
        tolerance=1e-3,
    )
    times = []
    job = {"iterations": 2, "lengths": lengths} | effort
    wavecast.invert(data, **job, watcher=lambda _: times.append(time.process_time()))
    return np.median(np.diff(times)), peak_megabytes()


def main():
    print("| At 7 Hz | Core-seconds an iteration | Process peak, MB |\n|---|--:|--:|")
    for name, case in CASES.items():
        took, megabytes = in_new_process(measure, *case)
        print(f"| {name} | {took:.3g} | {megabytes:,.0f} |")


if __name__ == "__main__":
    main()
