"""Time `wavecast.sample_speeds` against GSTools' default generator, on one core.

pip install gstools && python benchmarks/sampler.py
"""

import time
import tracemalloc
from functools import partial
from statistics import median

import gstools
import numpy as np
from measuring import seconds
from threadpoolctl import threadpool_limits

from wavecast import sample_speeds
from wavecast.fields.embedding import embed
from wavecast.fields.speeds import embedding_for
from wavecast.report.published import TABLES

SIDE, LENGTH, SMOOTHNESS = 128, 0.1, 1.0
BATCH, ROUNDS = 200, 7
wall = partial(seconds, clock=time.perf_counter)


def compare_with_gstools() -> None:
    gstools.config.NUM_THREADS = 1
    # GSTools' Matérn argument is √ν·r / len_scale, and ours is 2√ν·r / length.
    model = gstools.Matern(dim=2, var=1.0, len_scale=LENGTH / 2, nu=SMOOTHNESS)
    axis = np.linspace(0, 1, SIDE)
    ours = embedding_for((SIDE, SIDE), (LENGTH, LENGTH), SMOOTHNESS, "published")
    np.testing.assert_allclose(ours.implied_covariance()[0], model.covariance(axis), atol=5e-3)

    field = gstools.SRF(model, seed=0)
    draw = partial(sample_speeds, BATCH, lengths=(LENGTH, LENGTH), smoothness=SMOOTHNESS)
    times: dict[str, list[float]] = {"wavecast": [], "GSTools": [], "GSTools, sum alone": []}
    for seed in range(1, ROUNDS + 1):  # in turn, so that a busy spell slows all three
        times["wavecast"].append(wall(partial(draw, seed=seed)) / BATCH)
        times["GSTools"].append(wall(partial(field.structured, [axis, axis], seed=seed)))
        # Without a new seed it draws no modes, and only sums the last ones again.
        times["GSTools, sum alone"].append(wall(partial(field.structured, [axis, axis])))

    print(f"A {SIDE}² training field, median of {ROUNDS} rounds, GSTools {gstools.__version__}")
    for name, each in times.items():
        ratio = median(each) / median(times["wavecast"])
        print(f"  {name:20}{1e3 * median(each):10.3f} ms{ratio:8.0f}×")


def time_family(name: str, side: int, count: int) -> None:
    family = TABLES[name]
    draw = partial(
        sample_speeds, shape=(side, side), lengths=family.lengths, smoothness=family.smoothness
    )
    embed.cache_clear()
    set_up = wall(partial(draw, 0))
    each = median(wall(partial(draw, count)) for _ in range(3)) / count
    embed.cache_clear()
    tracemalloc.start()
    output = draw(count).nbytes
    working = tracemalloc.get_traced_memory()[1] - output
    tracemalloc.stop()
    print(f"  {name:12}{side:6}{1e3 * set_up:12.0f}{1e3 * each:12.2f}{working / 1e6:18.1f}")


def main() -> None:
    compare_with_gstools()
    print(f"\n  {'family':12}{'side':>6}{'set-up ms':>12}{'ms a field':>12}{'MB over output':>18}")
    for name in TABLES:
        time_family(name, SIDE, BATCH)
    for name in ("test", "family_9", "family_10"):
        time_family(name, 10 * SIDE, 4)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
