"""The memory, time and GPU that each job asks for, and which jobs share a cluster job.

docs/cluster.md has the measurements behind the numbers.
"""

from functools import cache
from math import ceil, prod
from typing import NamedTuple

from wavecast.datasets.shards import shard_samples
from wavecast.equations.registry import EQUATIONS
from wavecast.inversion_options import SOLVER
from wavecast.models import is_guest, model_depth, model_settings
from wavecast.planning import sizes
from wavecast.planning.estimates import Estimates
from wavecast.planning.plan import Plan


class Group(NamedTuple):
    name: str  # jobs join only if its wildcards agree
    jobs: int  # at most so many to a cluster job


class Kind(NamedTuple):
    megabytes: int = 1000  # before what grows with the job
    uses_gpu: bool = False
    group: Group | None = None


SHARDS, STORES, FIGURES = Group("shards", 10), Group("stores", 16), Group("figures", 16)
SCORES = Group("scores_{dataset}_{seed}", 16)
_FIGURE_RULES = """table violins curves wavefields imaginary_parts estimates costs architectures
    families dataset_picture survey_figure landscape_figures bounds theorems inversions
    sweep_tables sweep_figures"""
# A rule that is not here gets `Kind()`.
KINDS = {
    **dict.fromkeys(["speeds", "geology", "solve"], Kind(group=SHARDS)),
    "file_solutions": Kind(0),
    "windows": Kind(2000, group=SHARDS),
    **dict.fromkeys(["assemble", "pool"], Kind(group=STORES)),
    **dict.fromkeys(["train", "trial", "landscape", "solutions"], Kind(uses_gpu=True)),
    **dict.fromkeys(["evaluate", "evaluate_apart"], Kind(2000, uses_gpu=True, group=SCORES)),
    **dict.fromkeys(["selection", "predictions", "invert"], Kind(3000, uses_gpu=True)),
    **dict.fromkeys(["timing", "lipschitz"], Kind(3000)),
    **dict.fromkeys(["observations", "survey_table", "errors", "page"], Kind(2000)),
    **dict.fromkeys(_FIGURE_RULES.split(), Kind(group=FIGURES)),
}

# Starting from a shared file system, and Numba's first compiling.
START_MINUTES = 5
# For slower processors, and threads that do not scale.
TIME_MARGIN = 4
# A common limit of partitions. A training that reaches it resumes its checkpoint.
LONGEST_MINUTES = 2 * 24 * 60
UNKNOWN_MINUTES = 6 * 60
# What the backward pass keeps, for each sample, channel and layer. A batch goes in pieces, so
# that is at most the first figure in an experiment, and the second in a sweep.
HIDDEN_FIELDS, NETWORK_BYTES, PIECE_BYTES = 12, 2 * 10**9, 4 * 10**9
# The weights, their gradient, two moments, and a checkpoint on its way to disk.
WEIGHT_COPIES = 16
# CUDA's own libraries, on the host. This is an allowance, and has not been measured.
CUDA_MEGABYTES = 2000


class Limits:
    """Each public method is a Snakemake resource, which is given its arguments by name."""

    def __init__(self, plan: Plan):
        self.plan, self.estimates = plan, Estimates(plan)
        self.sweeps = self.estimates.sweeps
        # A run replaces this once it knows its machines.
        self.has_gpus = plan.config.compute.device != "cpu"
        self._training, self._trial = cache(self._training_bytes), cache(self._trial_bytes)

    def gpu(self, wildcards: dict[str, str], rulename: str) -> int:
        if not (self.has_gpus and kind_of(rulename).uses_gpu):
            return 0
        if rulename == "solutions":
            return int(EQUATIONS[self.sweeps.data(wildcards["fields"]).equation].uses_gpu)
        if rulename == "invert":
            return int(wildcards["forward"] != SOLVER)
        return 1

    def mem_mb(self, wildcards: dict[str, str], rulename: str, attempt: int) -> int:
        usual = kind_of(rulename).megabytes + ceil(self._growth(rulename, wildcards) / 1e6)
        # No further: a training's later attempts are for time, and must still fit on a node.
        return min(attempt, 3) * usual + CUDA_MEGABYTES * self.gpu(wildcards, rulename)

    def runtime(self, wildcards: dict[str, str], rulename: str, attempt: int, threads: int) -> int:
        """In minutes. A GPU is given as long as the CPU would be."""
        seconds = self.estimates.of(rulename, **wildcards).core_seconds
        # A group's jobs take turns, so their times add up.
        sharing = group.jobs if (group := kind_of(rulename).group) else 1
        first = UNKNOWN_MINUTES // sharing
        if seconds is not None:
            first = START_MINUTES + ceil(TIME_MARGIN * seconds / threads / 60)
        return min(first * 2 ** (attempt - 1), LONGEST_MINUTES // sharing)

    def _growth(self, rule: str, job: dict[str, str]) -> float:
        """The bytes that follow from the job's size."""
        match rule:
            case "train" | "landscape":
                return self._training(job["dataset"], job["model"])
            case "trial":
                return self._trial(job["fields"], job["model"], int(job["depth"]))
            case "file_solutions" if file := self.sweeps.data(job["fields"]).file:
                return 1e6 * file.megabytes(len(shard_samples(job["shard"])))
            case "distances":
                return 3 * 10**6 * self.plan.config.bounds.samples
        return 0

    def _training_bytes(self, dataset: str, model: str) -> float:
        """Both splits, and the network at work."""
        config = self.plan.config
        entry, held = config.datasets[dataset], sum(config.samples_of(dataset, model).values())
        name, own = config.architecture(model), config.models[model].settings
        settings, weights = model_settings(name, **own), self.estimates.network(dataset, model)
        if is_guest(name) or "width" not in settings or entry.receivers:
            return held * sizes.sample_bytes(entry) + NETWORK_BYTES
        field = sizes.SPEED_BYTES * prod(entry.wavefield_grid)
        batch, depth = config.training_of(model).batch_size, model_depth(name, **own)
        hidden = min(HIDDEN_FIELDS * batch * settings["width"] * depth * field, NETWORK_BYTES)
        samples = held * (field + sizes.pressure_bytes(entry))
        return samples + hidden + WEIGHT_COPIES * weights.weight_bytes

    def _trial_bytes(self, fields: str, model: str, depth: int) -> float:
        """Both splits' pairs, and the network at work."""
        data, settings = self.sweeps.data(fields), self.sweeps.network(fields, model, depth)
        field, counts = sizes.FIELD_BYTES * prod(data.shape), data.entry.samples
        samples = 2 * field * (counts.train + counts.validation) * (data.frames - 1)
        if is_guest(self.plan.config.architecture(model)):
            return samples + PIECE_BYTES
        batch = self.sweeps.training(fields, model, depth).batch_size
        hidden = HIDDEN_FIELDS * batch * settings["width"] * depth * field
        kept = hidden if settings.get("batch_norm") else min(hidden, PIECE_BYTES)
        weights = self.estimates.trial_network(fields, model, depth).weight_bytes
        return samples + kept + WEIGHT_COPIES * weights


def kind_of(rule: str) -> Kind:
    # Each sweep has a rule of its own for its figures.
    return KINDS.get("sweep_figures" if rule.startswith("sweep_figures_") else rule, Kind())
