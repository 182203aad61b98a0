"""Each job's time and disk, from measured rates. docs/installing.md says what was measured."""

from collections.abc import Iterable
from functools import cache
from math import isnan, prod
from typing import Any, NamedTuple

from wavecast.datasets.shards import shard_samples
from wavecast.equations.registry import EQUATIONS
from wavecast.inversion_options import SOLVER, solver_tolerance
from wavecast.planning import sizes
from wavecast.planning.networks import run_network, trial_network
from wavecast.planning.plan import Plan
from wavecast.planning.reports import reports_of
from wavecast.planning.scoring import scoring_plans
from wavecast.planning.surveys import OFF_GRID_SAMPLES
from wavecast.planning.sweeps import SweepPlan

# Core-seconds to start a job without torch, and with it; and for a whole table or figure.
START, TORCH_START, EXHIBIT = 0.4, 2.0, 1.5
EXHIBIT_BYTES, ERROR_ROW_BYTES, EXAMPLES = 500_000, 120, 4
# Core-seconds for a node of a speed, and for a byte that is copied between stores.
MATERN_NODE, GEOLOGY_NODE, COPIED_BYTE = 2.5e-8, 1.5e-7, 4e-9
# For a byte that is kept from a published file, of which most is skipped.
EXCERPTED_BYTE = 5e-8
# One source at 15 Hz in a 1,270 m square, to a tolerance of 1e-3.
SOLVE, SOLVE_CYCLES = 3e-3, (15 * 1270) ** 2
METHOD_FACTORS = {"auto": 1, "hdg": 20, "fd": 170}
# Tighter tolerances take double precision.
SINGLE_TOLERANCE, DOUBLE_FACTOR = 3e-4, 8
# Against the first source: another recorded at every node, or on a line.
FIELD_SOURCE, LINE_SOURCE = 0.2, 0.03
GRADIENT_FACTOR = 2.5
# Core-seconds a sample on the equation's usual cells, and the time that it was solved to.
SOLUTIONS = {
    "advection_1d": (3e-3, 2),
    "burgers_1d_nu1e-3": (3e-3, 2),
    "burgers_1d_nu1e-1": (6e-4, None),
    "ns_1d": (35e-3, 0.15),
    "ns_2d_nu1e-3": (0.5, 50),
    "ns_2d_nu1e-4": (1.4, 20),
    "darcy_2d": (43e-3, None),
}
# One test set's distances, at 100 samples.
DISTANCE = 0.14

type Amounts = tuple[float, float]  # core-seconds and bytes, or NaN


class Cost(NamedTuple):
    """None is unknown, as for a network of the user's own."""

    core_seconds: float | None
    disk_bytes: float | None


class Estimates:
    """A private method for each rule whose work depends on the config, taking its wildcards."""

    def __init__(self, plan: Plan):
        self.plan, self.config, self.sweeps = plan, plan.config, SweepPlan(plan.config)
        self.reports, self.scoring = reports_of(plan), scoring_plans(plan.config)
        self.network = cache(lambda dataset, model: run_network(plan, dataset, model))
        self.trial_network = cache(lambda *setup: trial_network(self.sweeps, *setup))

    def of(self, rule: str, /, **wildcards: str) -> Cost:
        """On one CPU thread, without compiling. A trial is taken never to stop early."""
        amounts = getattr(self, f"_{rule}", self._exhibit)(**wildcards)
        return Cost(*(None if isnan(amount) else amount for amount in amounts))

    def forward_seconds(self, dataset: str, models: Iterable[str]) -> float:
        return sum(self.network(dataset, model).forward for model in models)

    def solve_seconds(
        self, dataset: str, tolerance: float, frequency: float | None = None, method: str = "auto"
    ) -> float:
        entry = self.config.datasets[dataset]
        area = prod(entry.extent) * (frequency or entry.frequency) ** 2 / SOLVE_CYCLES
        size = max(area**1.4, 0.4 * prod(entry.speed_grid) / 128**2)
        accuracy = (1e-3 / tolerance) ** 0.25 * DOUBLE_FACTOR ** (tolerance < SINGLE_TOLERANCE)
        further = (len(entry.sources) - 1) * (LINE_SOURCE if entry.receivers else FIELD_SOURCE)
        return SOLVE * size * accuracy * METHOD_FACTORS[method] * (1 + further)

    def _exhibit(self, **_: str) -> Amounts:
        return EXHIBIT, EXHIBIT_BYTES

    def _speeds(self, nz: str, nx: str, shard: str, rate: float = MATERN_NODE, **_: Any) -> Amounts:
        nodes = int(nz) * int(nx) * len(shard_samples(shard))
        return START + rate * nodes, sizes.SPEED_BYTES * nodes

    _windows = _speeds

    def _geology(self, **wildcards: str) -> Amounts:
        return self._speeds(rate=GEOLOGY_NODE, **wildcards)

    def _solve(self, dataset: str, part: str, shard: str) -> Amounts:
        count, solver = len(shard_samples(shard)), self.config.solver
        seconds = self.solve_seconds(dataset, solver.tolerance, method=solver.method)
        return START + count * seconds, count * sizes.pressure_bytes(self.config.datasets[dataset])

    def _assemble(self, dataset: str, part: str) -> Amounts:
        stored = self.plan.count(dataset, part) * sizes.sample_bytes(self.config.datasets[dataset])
        return START + COPIED_BYTE * stored, stored

    def _train(self, dataset: str, model: str, seed: str) -> Amounts:
        network, samples = self.network(dataset, model), self.config.samples_of(dataset, model)
        recipe = self.config.training_of(model)
        validation = samples["validation"] * network.forward / recipe.validate_every
        epoch = samples["train"] * network.step + validation
        read = sum(samples.values()) * sizes.sample_bytes(self.config.datasets[dataset])
        return (
            TORCH_START + COPIED_BYTE * read + recipe.epochs * epoch,
            network.weight_bytes * sizes.run_copies(self.plan, dataset, model, int(seed)),
        )

    def _evaluate(self, dataset: str, seed: str, part: str, folder: str = "") -> Amounts:
        models = self.scoring[folder].scored(dataset, seed, part)
        entry, count = self.config.datasets[dataset], self.plan.count(dataset, part)
        reading = len(models) * COPIED_BYTE * sizes.sample_bytes(entry)
        return (
            TORCH_START + count * (reading + self.forward_seconds(dataset, models)),
            len(models) * (count * ERROR_ROW_BYTES + EXAMPLES * sizes.pressure_bytes(entry)),
        )

    _evaluate_apart = _evaluate

    def _timing(self, folder: str) -> Amounts:
        report, wanted = self.reports[folder], self.config.timing
        solves = sum(self.solve_seconds(report.dataset, each) for each in wanted.tolerances)
        raced = 2 * wanted.rounds * (solves + self.forward_seconds(report.dataset, report.models))
        reference = self.solve_seconds(report.dataset, min(wanted.tolerances) / 20)
        samples = len({*report.groups.values()}) * wanted.samples
        return TORCH_START + samples * (raced + reference), 0

    def _predictions(self) -> Amounts:
        shown = [(3 * len(each.shown), each) for each in self.reports.values()]
        seconds = sum(n * self.forward_seconds(each.dataset, each.models) for n, each in shown)
        return TORCH_START + seconds, EXHIBIT_BYTES * len(shown)

    def _survey_table(self, folder: str) -> Amounts:
        report = self.reports[folder]
        count = min(self.plan.count(report.dataset, report.shown[0]), OFF_GRID_SAMPLES)
        models = len(report.seeds) * self.forward_seconds(report.dataset, report.models)
        solve = self.solve_seconds(report.dataset, self.config.solver.tolerance)
        return TORCH_START + count * (solve + models), 0

    def _landscape(self, dataset: str, model: str, seed: str) -> Amounts:
        wanted = self.config.landscapes
        losses = 2 * (wanted.points**2 + self.config.training_of(model).epochs + 1)
        samples = min(wanted.samples, self.config.samples_of(dataset, model)["train"])
        return TORCH_START + losses * samples * self.network(dataset, model).forward, 0

    def _lipschitz(self, folder: str, seed: str) -> Amounts:
        report, wanted = self.reports[folder], self.config.bounds
        steps = sum(self.network(report.dataset, model).step for model in report.models)
        risks = wanted.samples * self.forward_seconds(report.dataset, report.models)
        # A step of the search costs about three of training.
        return TORCH_START + 3 * wanted.points * wanted.steps * steps + risks, 0

    def _distances(self, folder: str) -> Amounts:
        sets = len(self.reports[folder].shown)
        return TORCH_START + sets * DISTANCE * (self.config.bounds.samples / 100) ** 1.65, 0

    def _observations(self) -> Amounts:
        wanted = self.config.inversion
        solves = (
            self.solve_seconds(wanted.dataset, wanted.data_tolerance, frequency)
            for frequency in wanted.frequencies
        )
        return TORCH_START + wanted.samples * sum(solves), wanted.samples * EXHIBIT_BYTES

    def _invert(self, method: str, forward: str) -> Amounts:
        """As if it took every iteration that it may."""
        wanted, effort = self.config.inversion, getattr(self.config.inversion, method)
        if forward == SOLVER:
            tolerance = solver_tolerance(wanted.noise)
            maps = [self.solve_seconds(wanted.dataset, tolerance, f) for f in wanted.frequencies]
        else:
            any_frequency = self.config.architecture(forward) == "born"
            maps = [self.network(wanted.dataset, forward).forward]
            maps *= len(wanted.frequencies) if any_frequency else 1
        # Each stage of L-BFGS keeps the lower frequencies, and takes gradients.
        factor = GRADIENT_FACTOR * (len(maps) + 1) / 2 if method == "lbfgs" else 1
        seconds = effort.iterations * effort.members * factor * sum(maps)
        return TORCH_START + wanted.samples * seconds, wanted.samples * EXHIBIT_BYTES

    def _solutions(self, fields: str, shard: str) -> Amounts:
        data, count = self.sweeps.data(fields), len(shard_samples(shard))
        seconds, end = SOLUTIONS[data.equation]
        if end:
            seconds *= max(data.settings["times"]) / end
        equation = EQUATIONS[data.equation]
        if not equation.on_nodes:  # the others refine as they need, or transform once
            seconds *= (data.settings["cells"] / equation.defaults["cells"]) ** 2
        return START + count * seconds, count * sizes.solution_bytes(data)

    def _file_solutions(self, fields: str, shard: str) -> Amounts:
        stored = len(shard_samples(shard)) * sizes.solution_bytes(self.sweeps.data(fields))
        return TORCH_START + EXCERPTED_BYTE * stored, stored

    def _pool(self, fields: str) -> Amounts:
        data = self.sweeps.data(fields)
        stored = data.entry.samples.pool * sizes.solution_bytes(data)
        return START + COPIED_BYTE * stored, stored

    def _trial(self, fields: str, model: str, depth: str, **_: str) -> Amounts:
        setup, data = (fields, model, int(depth)), self.sweeps.data(fields)
        network, recipe = self.trial_network(*setup), self.sweeps.training(*setup)
        pairs = data.entry.samples.validation * (data.frames - 1)
        checked = min(pairs, recipe.max_validation_samples or pairs) / recipe.validate_every
        epoch = sizes.trial_pairs(self.sweeps, *setup) * network.step + checked * network.forward
        return TORCH_START + recipe.epochs * epoch, network.weight_bytes * sizes.copies(recipe)

    def _selection(self, fields: str, seed: str) -> Amounts:
        data, seconds, rows = self.sweeps.data(fields), TORCH_START, 0
        for setup, splits in self.sweeps.splits.items():
            if setup.fields == fields:
                pairs = (data.frames - 1) * sum(getattr(data.entry.samples, s) for s in splits)
                seconds, rows = seconds + pairs * self.trial_network(*setup).forward, rows + pairs
        return seconds, rows * ERROR_ROW_BYTES
