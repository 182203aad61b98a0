import pytest
import torch

from wavecast import build_model


@pytest.mark.parametrize("shape", [(13,), (8, 11)])
@pytest.mark.parametrize("name", ["ffno", "bffno"])
def test_the_blocks_match_torch_fft_and_share_one_kernel(name, shape, randomised):
    model = build_model(name, dimensions=len(shape), width=4, modes=5, depth=3)
    model, field = randomised(model).double(), torch.randn(2, 1, *shape, dtype=torch.float64)
    (shared,) = [part for part in model.modules() if hasattr(part, "K_real")]

    def kernel(v):
        for axis, K in enumerate(torch.complex(shared.K_real, shared.K_imag)):
            spectrum = torch.fft.rfft(v.movedim(-2 - axis, -1))[..., :5]
            mixed = torch.einsum("...ik,kio->...ok", spectrum, K)
            yield torch.fft.irfft(mixed, shape[-1 - axis]).movedim(-1, -2 - axis)

    v = model.lift[2](model.lift[0](field.movedim(1, -1)))
    for block in model.blocks:
        _, expand, _, contract = getattr(block, "branch", block)
        given = torch.logaddexp(1000 * v, 0 * v) / 1000 if name == "bffno" else v
        update = contract(expand(sum(kernel(given))).relu())
        v = v + update
    wanted = model.project[2](model.project[0](v if name == "bffno" else update))
    torch.testing.assert_close(model(field), wanted.movedim(-1, 1), rtol=1e-10, atol=1e-10)
