"""The jobs that make a data set of fields, and the faults that would stop them."""

from collections.abc import Iterator
from typing import Any

from wavecast.arguments import choices
from wavecast.config import Config
from wavecast.datasets.shards import shard_names
from wavecast.equations.registry import EQUATIONS, equation_layout, equation_settings
from wavecast.planning.plan import Settings, with_code


class FieldData:
    """Raises ValueError, with the key at fault, if the entry cannot be made."""

    def __init__(self, config: Config, name: str):
        self.name, self.entry = name, config.field_datasets[name]
        self.equation, self.seed = self.entry.equation or name, config.speeds.seed
        self.shards = shard_names(self.entry.samples.pool, config.compute.shard_size)
        self.settings = self._equation_settings()
        variables, coordinates = equation_layout(self.equation, **self.settings)
        self.variables = self._chosen(variables)
        self.shape = [len(coordinates[axis]) for axis in EQUATIONS[self.equation].axes]
        self.frames = len(self.entry.times or self.variables)

    def shard(self) -> Settings:
        return with_code(
            "solutions",
            equation=self.equation,
            settings=self.settings,
            variables=self.variables,
            seed=self.seed,
        )

    def pool(self) -> Settings:
        return with_code("pool", shards=self.shard(), count=self.entry.samples.pool)

    def _equation_settings(self) -> dict[str, Any]:
        if self.equation not in EQUATIONS:
            raise ValueError(
                f"equation must name an equation, which {self.equation} does not. "
                + choices(self.equation, EQUATIONS)
            )
        times, in_time = self.entry.times, "times" in EQUATIONS[self.equation].defaults
        if "times" in self.entry.settings:
            raise ValueError("settings.times belongs beside settings, not inside it.")
        if in_time and not times:
            raise ValueError("times is missing. Give those of the input and the target, as [0, 2].")
        if times and not in_time:
            raise ValueError(f"times is given, but {self.equation} has no frames. Remove it.")
        try:
            return equation_settings(
                self.equation, **self.entry.settings, **({"times": times} if times else {})
            )
        except ValueError as error:
            raise ValueError(f"settings: {error}") from None

    def _chosen(self, variables: tuple[str, ...]) -> list[str]:
        wanted = self.entry.variable
        if not self.entry.times:
            if wanted:
                raise ValueError(f"variable is given, but {self.equation} maps one to another.")
            return list(variables)
        if wanted in variables or (wanted is None and len(variables) == 1):
            return [wanted or variables[0]]
        raise ValueError(f"variable is {wanted or 'missing'}. {choices(wanted or '', variables)}")


def swept_datasets(config: Config) -> list[str]:
    return list(dict.fromkeys(d for run in config.run_sweeps for d in config.sweeps[run].datasets))


def faults(config: Config) -> Iterator[str]:
    for name in swept_datasets(config):
        try:
            FieldData(config, name)
        except ValueError as error:
            yield f"field_datasets.{name}.{error}"
