import numpy as np
import pytest
import torch

from wavecast.models.spectral import FourierMap


def by_fft(layer, v):
    kernel = (layer.K_real + 1j * layer.K_imag).detach().numpy()
    modes = len(kernel)
    spectrum = np.fft.rfftn(v, axes=(1, 0))
    mixed = np.zeros_like(spectrum)
    for kz in range(-modes, modes):
        mixed[:modes, kz] = spectrum[:modes, kz] @ kernel[:, kz]
    pointwise = v @ layer.W.weight.detach().numpy().T + layer.W.bias.detach().numpy()
    return np.fft.irfftn(mixed, (v.shape[1], v.shape[0]), axes=(1, 0)) + pointwise


@pytest.mark.parametrize("seed", range(8))
def test_it_matches_numpys_fft_up_to_the_nyquist_mode(seed):
    rng = np.random.default_rng(seed)
    modes, width, batch = rng.integers(2, 6, 3).tolist()
    for nx, nz in [
        (2 * modes - 2, 2 * modes),
        (2 * modes - 1, 2 * modes + 1),
        rng.integers(10, 30, 2),
    ]:
        layer = FourierMap(width, modes).double()
        v = rng.normal(size=(nx, nz, batch, width))
        np.testing.assert_allclose(layer(torch.tensor(v)).detach(), by_fft(layer, v), atol=1e-12)


def test_a_first_call_in_inference_mode_does_not_spoil_training():
    layer, v = FourierMap(3, 2), torch.ones(31, 37, 1, 3)
    with torch.inference_mode():
        layer(v)
    layer(v).sum().backward()
    assert layer.K_real.grad.any()
