"""The numbers of each stage: born's weights, in units that each medium sets.

Shifts are measured from the mean of k² in units of its spread, so the weights know no frequency
and no range of speeds. Zero weights give the plain stage, a damped Cayley transform of both L and
V (Douglas-Rachford splitting), which amplifies no plane wave.

A rough medium allows bolder stages, and those would blow up in a smooth one. So all that departs
from a Cayley transform is multiplied by the roughness, and fades where the medium is smooth.
"""

import torch
from torch import Tensor

from wavecast.models.born.medium import Medium
from wavecast.models.born.stages import Stage

WEIGHTS_PER_STAGE = 14
# The plain stage's Im σ in spreads, and the logit of its damping.
PLAIN_SHIFT, PLAIN_DAMPING = 1.4, 1.4
# Training takes the stages to the edge of stability on its own media, and large smooth slow spots
# tip them over. So outside training, only this much of the departure from Cayley's is used.
BOLDNESS_IN_USE = 0.7


def stage_table(weights: Tensor, medium: Medium, boldness: float = 1.0) -> Tensor:
    """Complex (sample, stages, the fields of `Stage`), from (stages, WEIGHTS_PER_STAGE)."""
    # The factors below only make one learning rate suit all the weights.
    pairs = torch.view_as_complex(weights.unflatten(1, (-1, 2)))
    shift, pole, gain, step, tilt, share, mixed = pairs.unbind(1)
    mean, spread = medium.mean[:, None], medium.spread[:, None]
    rough = medium.mean_roughness[:, None]
    gain, step, tilt = boldness * gain, boldness * step, boldness * tilt
    # The shift stays above the real axis and the pole below it, so that no division can fail.
    above = PLAIN_SHIFT * spread * (2 * rough * shift.imag).exp()
    stage = Stage(
        shift=torch.complex(mean + 2 * spread * rough * shift.real, above),
        gain=2j * above * torch.sigmoid(PLAIN_DAMPING + 3 * mixed.real),
        rough_gain=2j * above * gain,
        rough_pole=boldness
        * torch.complex(2 * spread * pole.real, -above * (2 * pole.imag).expm1()),
        rough_step=step,
        smoothing=mixed.imag * complex(2 * boldness),
        tilt=tilt * (0.3 / spread),
        share=1 + share.cumsum(0) / 8,
    )
    return torch.stack(torch.broadcast_tensors(*stage), dim=-1)


def plain_table(count: int, medium: Medium) -> Tensor:
    return stage_table(medium.mean.new_zeros(1, WEIGHTS_PER_STAGE), medium).expand(-1, count, -1)
