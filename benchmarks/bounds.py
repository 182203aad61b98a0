"""Time and memory of the bounds, at their usual size and at ten times that, on one core.

Each row runs in a new process, so its peak memory is its own.
"""

import torch
from measuring import in_new_process, peak_megabytes, seconds

import wavecast
from wavecast.analysis.bounds.constants import constants_of
from wavecast.analysis.bounds.lower import lower_bound
from wavecast.analysis.bounds.norms import as_vectors
from wavecast.analysis.bounds.upper import log10_upper_bound
from wavecast.analysis.bounds.wasserstein import distance_from_below, matching
from wavecast.stages.distances import BATCHES


def speeds(count, side=64, **law):
    return wavecast.sample_speeds(count, shape=(side, side), **law)[:, None] / 1000


def upper(depth):
    model = wavecast.build_model("sfno_eps_v2", depth=depth).eval()
    return lambda: (log10_upper_bound(model, (64, 64)), constants_of(model, (64, 64)))


def lower(side):
    model = wavecast.build_model("sfno_eps_v2").eval().requires_grad_(False)
    lower_bound(model, torch.from_numpy(speeds(1, 16)), 1)  # loads the machine code
    point = torch.from_numpy(speeds(1, side))
    return lambda: lower_bound(model, point)


def distance(count):
    training, other = speeds(BATCHES * count), speeds(count, lengths=(0.2, 0.2), seed=1)
    return lambda: (
        matching(as_vectors(training), as_vectors(other)),
        distance_from_below(training, other),
    )


ROWS = {
    "Constants and upper bound, 18 blocks": (upper, 18),
    "The same, 180 blocks": (upper, 180),
    "Lower bound at one speed, 18 blocks, 64²": (lower, 64),
    "The same, 202²": (lower, 202),
    "One family's distances, 100 samples": (distance, 100),
    "The same, 1,000 samples": (distance, 1000),
}


def measure(prepare, size):
    torch.set_num_threads(1)
    return seconds(prepare(size)), peak_megabytes()


if __name__ == "__main__":
    print("| Job | Core-seconds | Process peak, MB |\n|---|---|---|")
    for name, row in ROWS.items():
        took, peak = in_new_process(measure, *row)
        print(f"| {name} | {took:.2f} | {peak:,.0f} |", flush=True)
