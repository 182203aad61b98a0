import pytest
import torch
from torch import nn

from wavecast.models.layers import Residual


def test_whole_samples_skip_a_branch_at_its_rate_and_the_mean_is_kept():
    torch.manual_seed(0)
    block = Residual(2, nn.Identity(), drop_rate=0.3)
    v = torch.tensor([-1.0, 1.0]).expand(3, 2, 10_000, 2)  # its own LayerNorm
    gain = ((block(v) - v) / v).detach()
    torch.testing.assert_close(gain, gain[:1, :1, :, :1].expand_as(v))
    assert gain.unique().tolist() == pytest.approx([0, 1 / 0.7], rel=1e-4)
    # Four standard deviations of a share of 10,000 draws.
    assert (gain == 0).float().mean() == pytest.approx(0.3, abs=0.02)
    torch.testing.assert_close(block.eval()(v), 2 * v, rtol=1e-4, atol=0)
