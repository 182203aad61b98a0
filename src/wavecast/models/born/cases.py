"""The learned stages for many cases at once. A case is one source in one medium."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from wavecast.models.born.basis import Basis, along_rows
from wavecast.models.born.layout import Layout
from wavecast.models.born.medium import Medium
from wavecast.models.born.refinement import run_stages

# In training, the weights' gradient is taken through this many sources of a sample, on average.
TRACED_SOURCES = 4


class Cases(NamedTuple):
    """In order of sample, then source."""

    layout: Layout  # of the sources that occur
    speed: Tensor  # of the samples that occur
    sample: Tensor  # each case's, among those
    source: Tensor

    def pressure(self, field: Tensor, frequency: float) -> Tensor:
        """Each case's at the layout's receivers, from its field on the grid."""
        fields = field.new_zeros(len(self.speed), len(self.layout.loads), *field.shape[1:])
        fields[self.sample, self.source] = field
        return self.layout.pressure(fields, self.speed, frequency)[self.sample, self.source]


def learned_stages(
    basis: Basis, media: Medium, cases: Cases, table: Callable[[Medium], Tensor], *, sampled: bool
) -> Tensor:
    """Each case's field, from each sample's medium.

    Args:
        sampled: Whether the weights' gradient may be an unbiased estimate from a few sources.
            Autograd's stages cost thirty times the kernel's.
    """
    layout, tables = cases.layout, table(media)

    def run(sample: Tensor, loads: Tensor) -> Tensor:
        return run_stages(basis, media.take(sample), tables[sample], loads)

    def every_case() -> Tensor:
        samples, spanning = len(cases.speed), len(layout.spanning_loads)
        if samples * spanning >= len(cases.sample):
            return run(cases.sample, layout.loads[cases.source])
        # The stages are linear in the source.
        sample = torch.arange(samples, device=basis.device).repeat_interleave(spanning)
        fields = run(sample, layout.spanning_loads.repeat(samples, 1, 1))
        mixed = along_rows(layout.mixing, fields.view(samples, spanning, -1))
        return mixed[cases.sample, cases.source].unflatten(1, fields.shape[1:])

    count, traced = len(cases.sample), TRACED_SOURCES * len(cases.speed)
    for_weights = tables.requires_grad and not media.potential.requires_grad
    if not (sampled and for_weights and traced < count):
        return every_case()
    with torch.no_grad():
        fields = every_case()
    chosen = torch.randperm(count, device=basis.device)[:traced]
    live = run(cases.sample[chosen], layout.loads[cases.source[chosen]])
    return fields.index_add(0, chosen, (live - live.detach()) * (count / traced))
