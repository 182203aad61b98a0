import numpy as np
import pytest
import pywt
import torch

from wavecast.models.daubechies import coarsest_level, filters
from wavecast.models.wavelet import WaveletMap

pytestmark = pytest.mark.filterwarnings("ignore:Level value")


@pytest.mark.parametrize("order", range(1, 11))
def test_the_filters_are_pywavelets(order):
    wavelet = pywt.Wavelet(f"db{order}")
    np.testing.assert_allclose(filters(order), [wavelet.rec_lo, wavelet.rec_hi], atol=1e-11)


@pytest.mark.parametrize("seed", range(20))
def test_any_size_transforms_as_in_pywavelets(seed):
    rng = np.random.default_rng(seed)
    size, order, levels = (int(n) for n in rng.integers([2, 1, 1], [200, 11, 6]))
    analysis, synthesis = coarsest_level(size, order, levels)
    signal, coarse = rng.normal(size=size), rng.normal(size=len(analysis))
    bands = pywt.wavedec(signal, f"db{order}", "symmetric", levels)
    np.testing.assert_allclose(analysis @ signal, np.concatenate(bands[:2]), atol=1e-10)
    wanted = pywt.waverec([*np.split(coarse, 2), *(0 * b for b in bands[2:])], f"db{order}")
    np.testing.assert_allclose(synthesis @ coarse, wanted[:size], atol=1e-10)


@pytest.mark.parametrize("grid", [(45,), (21, 34)])
def test_the_kernel_mixes_each_coarsest_coefficient(grid, randomised):
    linear = randomised(WaveletMap(3, grid, order=4, levels=2)).double().requires_grad_(False)
    v, axes = torch.randn(*grid[::-1], 2, 3, dtype=torch.float64), range(len(grid))
    bands = pywt.wavedecn(v.numpy(), "db4", "symmetric", 2, axes)
    coarse, places = pywt.coeffs_to_array(bands[:2], axes=axes)
    mixed = pywt.array_to_coeffs(coarse @ linear.K.numpy(), places)
    finer = {key: 0 * band for key, band in bands[2].items()}
    wanted = pywt.waverecn([*mixed, finer], "db4", "symmetric", axes)[tuple(map(slice, v.shape))]
    np.testing.assert_allclose(linear(v) - linear.W(v), wanted, atol=1e-10)
