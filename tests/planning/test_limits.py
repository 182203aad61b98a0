import pytest

from wavecast.datasets.shards import shard_names
from wavecast.planning.limits import Limits

FNO = {"dataset": "15hz", "model": "fno", "seed": "1"}
SOLVE = {"dataset": "15hz", "part": "train", "shard": shard_names(1000, 1000)[0]}


@pytest.fixture(scope="module")
def limits_of(plan_of):
    return lambda *changes: Limits(plan_of(*changes))


@pytest.mark.parametrize(
    ("rule", "wildcards", "expected"),
    [
        *((rule, {}, 1) for rule in ("train", "trial", "evaluate", "selection", "landscape")),
        *((rule, {}, 0) for rule in ("solve", "speeds", "assemble", "timing", "a_new_stage")),
        ("solutions", {"fields": "ns_2d_nu1e-3"}, 1),
        ("solutions", {"fields": "burgers_1d_nu1e-3"}, 0),
        ("invert", {"forward": "hyperneural"}, 1),
        ("invert", {"forward": "solver"}, 0),
    ],
)
def test_which_jobs_ask_for_a_gpu(limits_of, rule, wildcards, expected):
    assert limits_of().gpu(wildcards, rule) == expected
    assert limits_of("compute: {device: cpu}").gpu(wildcards, rule) == 0


# The peaks are those of docs/training.md: 1.5 GB of samples, and the rest of the process.
@pytest.mark.parametrize(("model", "peak"), [("fno", 2300), ("sfno_eps_v2", 3300)])
def test_a_full_size_training_gets_its_measured_peak_with_a_margin(limits_of, model, peak):
    given = limits_of("compute: {device: cpu}").mem_mb(FNO | {"model": model}, "train", 1)
    assert 1.2 * peak < given < 2.5 * peak


def test_limits_follow_the_size_of_the_job(limits_of):
    def of(samples):
        limits = limits_of(f"datasets: {{15hz: {{samples: {{train: {samples}}}}}}}")
        return limits.mem_mb(FNO, "train", 1), limits.runtime(FNO, "train", 1, 32)

    (small, brief), (large, long) = of(1000), of(11000)
    assert large - small == pytest.approx(10000 * 48 * 1024 / 1e6, abs=1)  # 48 KiB a sample
    assert long > 2 * brief


def test_retries_raise_the_limits_but_not_without_end(limits_of):
    limits, attempts = limits_of(), range(1, 12)
    memory = [limits.mem_mb(SOLVE, "solve", attempt) for attempt in attempts]
    minutes = [limits.runtime(SOLVE, "solve", attempt, 1) for attempt in attempts]
    assert memory[:4] == [1000, 2000, 3000, 3000]
    assert minutes[1:3] == [2 * minutes[0], 4 * minutes[0]]
    assert 10 * minutes[-1] == limits.runtime(FNO, "train", 11, 1) == 2 * 24 * 60


def test_a_group_that_scores_a_network_of_unknown_cost_asks_for_hours_not_days(limits_of):
    guest = "{models: {own: {model: 'torch.nn:Identity'}}}"
    limits = limits_of(guest, "experiments: {helmholtz_15hz: {models: [own]}}")
    job = {"dataset": "15hz", "seed": "1", "part": "test"}
    assert 60 < 16 * limits.runtime(job, "evaluate", 1, 1) <= 6 * 60
