import pytest
import torch
from torch import nn

from wavecast.models.activations import activation_named
from wavecast.models.factorised import FactorisedKernel
from wavecast.models.layers import Residual, layer
from wavecast.models.spectral import FourierMap
from wavecast.models.wavelet import WaveletMap


@pytest.mark.parametrize("update", ["classical", "bregman"])
@pytest.mark.parametrize("name", ["isru", "sigmoid", "tanh", "sin", "softplus", "squareplus"])
@pytest.mark.parametrize(
    "G",
    [FourierMap(3, 3, 0), WaveletMap(3, [12], 2, 1), FactorisedKernel(3, 3, 1)],
    ids=["fourier", "wavelet", "factorised"],
)
def test_a_layer_solves_its_variational_problem(G, name, update, randomised):
    """The answer minimises D(w, v) − ⟨w, G v⟩, with ψ(w) for the divergence D if classical."""
    sigma, G = activation_named(name, beta=2.0), randomised(G).double().requires_grad_(False)
    z = torch.randn(12, 2, 3, dtype=torch.float64)
    v = sigma(z.clamp_(-1.4, 1.4))
    block = layer(update, G, sigma)
    answer = sigma(block(z)) if update == "bregman" else block(v)
    pull = G(v) + (sigma.inverse(v) if update == "bregman" else 0)
    # The problem is convex and separate at each point, so a ternary search on ψ alone solves it.
    low, high = (sigma(torch.full_like(z, end)) for end in (-50.0, 50.0))
    for _ in range(50):
        w = torch.stack([2 * low + high, low + 2 * high]) / 3
        left, right = sigma.potential(w) - w * pull
        low, high = torch.where(left > right, w[0], low), torch.where(left > right, high, w[1])
    torch.testing.assert_close(answer, low, rtol=0, atol=1e-6)


def test_whole_samples_skip_a_branch_at_its_rate_and_the_mean_is_kept():
    block = Residual(2, nn.Identity(), drop_rate=0.3)
    v = torch.tensor([-1.0, 1.0]).expand(3, 2, 10_000, 2)  # its own LayerNorm
    gain = ((block(v) - v) / v).detach()
    torch.testing.assert_close(gain, gain[:1, :1, :, :1].expand_as(v))
    assert gain.unique().tolist() == pytest.approx([0, 1 / 0.7], rel=1e-4)
    # Four standard deviations of a share of 10,000 draws.
    assert (gain == 0).float().mean() == pytest.approx(0.3, abs=0.02)
    torch.testing.assert_close(block.eval()(v), 2 * v, rtol=1e-4, atol=0)
