import pytest

from wavecast.config import ConfigError
from wavecast.digests import code_digest, source_files
from wavecast.planning.checks import checked_config
from wavecast.planning.sweeps import SweepPlan


@pytest.fixture(scope="module")
def paper(default_config):
    return SweepPlan(checked_config(default_config))


def recipe(plan, fields, model, depth):
    return plan.trial(fields, model, depth, "0.001", 42)["recipe"]


def test_the_default_protocol_is_the_papers(paper):
    shallow, deep = (recipe(paper, "burgers_1d_nu1e-3", "bfno", depth) for depth in (16, 32))
    assert (shallow["clip"], deep["clip"]) == (None, 1)
    wanted = {"epochs": 2000, "batch_size": 128, "patience": 100, "min_improvement": 1e-3}
    assert shallow | wanted | {"weight_decay": 0, "decay_factor": 1} == shallow
    assert shallow["summed_loss"]
    assert recipe(paper, "darcy_2d", "bfno", 4)["batch_size"] == 32
    assert recipe(paper, "ns_2d_nu1e-4", "ffno", 4)["batch_size"] == 16
    assert len(paper.seeds) == 4


def test_a_data_set_depends_on_its_own_solver_alone(paper):
    assert not {"euler.py", "darcy.py"} & {
        f.name for f in source_files("wavecast.stages.solutions")
    }
    assert paper.data("ns_1d").shard()["solver_code"] == code_digest("wavecast.equations.euler")


def test_the_data_set_gives_the_models_their_dimensions_and_padding(paper):
    sizes = ("dimensions", "width", "modes", "padding")
    line, plane = (paper.network(fields, "bfno", 4) for fields in ("ns_1d", "darcy_2d"))
    assert [line[key] for key in sizes] == [1, 64, 16, 32]
    assert [plane[key] for key in sizes] == [2, 32, 12, 0]
    assert paper.data("burgers_1d_steps").frames == 9


def test_sweeps_share_their_trials_and_a_new_rate_changes_no_other(raw_config, paper):
    assert len(set(paper.all_trials())) == len(paper.all_trials())
    preset = "{run_sweeps: [bregman_table_7], protocol: {learning_rates: [1e-3, 0.5], seeds: [42]}}"
    plan = SweepPlan(checked_config(raw_config(preset)))
    assert plan.config.run == [] and len(plan.all_trials()) == 3 * 3 * 2
    trial = plan.all_trials()[0]
    assert trial in paper.all_trials() and plan.trial(*trial) == paper.trial(*trial)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("run_sweeps: [bregman_table_9]", "run_sweeps names bregman_table_9"),
        ("sweeps: {bregman_table_3: {models: [bfnoo]}}", "Did you mean bfno"),
        ("sweeps: {bregman_table_3: {datasets: [15hz]}}", "not under field_datasets"),
        ("sweeps: {bregman_table_3: {models: [fno]}}", "fno cannot learn a field"),
        ("field_datasets: {darcy_2d: {settings: {points: 8}}}", "modes need 12 points"),
        ("field_datasets: {darcy_2d: {settings: {point: 8}}}", "Did you mean points"),
        ("field_datasets: {darcy_2d: {times: [0, 1]}}", "darcy_2d has no frames"),
        ("field_datasets: {ns_1d: {variable: Vx}}", "ns_1d.variable is Vx.*velocity"),
        ("field_datasets: {ns_1d: {times: [1, 0.5]}}", "must rise"),
        ("protocol: {training: {learning_rate: 0.1}}", "Give protocol.learning_rates"),
        ("protocol: {training: {epochs: 0}}", "must train to choose a rate"),
        ("protocol: {training: {cosine_epochs: 5}}", "epochs is 2000, but must be at most 5"),
        ("protocol: {training: {reduction: l2}}", "reduction is for wave speeds"),
        ("{run: [helmholtz_15hz], models: {fno: {learning_rates: [1]}}}", "is for sweeps"),
        ("analyses: [bounds]", "run is empty"),
    ],
)
def test_a_sweep_that_cannot_run_is_refused(raw_config, change, message):
    with pytest.raises(ConfigError, match=message):
        checked_config(raw_config("run_sweeps: [bregman_table_3]", change))
