import pytest
import torch
from torch.nn import functional

from wavecast import build_model

SMALL = {"width": 6, "hidden": 12, "depth": 3}


def plain_map(linear, v, modes):
    """W v and K v by `torch.fft`, channels first."""
    kernel, spectrum = torch.complex(linear.K_real, linear.K_imag), torch.fft.rfft(v)
    kx = slice(modes // 2 + 1)
    if v.ndim == 3:
        mixed = torch.einsum("bix,xio->box", spectrum[..., kx], kernel)
    else:
        kz = [*range((modes + 1) // 2), *range(-(modes // 2), 0)]
        spectrum = torch.fft.fft(spectrum[..., kx], dim=2)
        mixed = torch.zeros_like(spectrum)
        mixed[:, :, kz] = torch.einsum("bizx,xzio->bozx", spectrum[:, :, kz], kernel)
        mixed = torch.fft.ifft(mixed, dim=2)
    return linear.W(v.movedim(1, -1)).movedim(-1, 1), torch.fft.irfft(mixed, v.shape[-1])


@pytest.mark.parametrize(("shape", "modes"), [((21,), 8), ((4,), 8), ((9, 12), 5), ((6, 7), 6)])
@pytest.mark.parametrize("name", ["fno_plain", "bfno", "resfno"])
def test_the_layers_are_the_papers(name, shape, modes, randomised):
    settings = {"dimensions": len(shape), "modes": modes, "padding": 2, "activation": "tanh"}
    model = randomised(build_model(name, **SMALL, **settings)).double()
    field = torch.randn(3, 1, *shape, dtype=torch.float64)
    v = functional.pad(model.lift(field.movedim(1, -1)).movedim(-1, 1), (2, 2) * len(shape))
    maps = [part for part in model.modules() if hasattr(part, "K_real")]
    for linear in maps:
        if name == "bfno":  # As the paper writes it, with the inverse.
            v = v.tanh() if linear is maps[0] else v
            v = v.atanh() + sum(plain_map(linear, v, modes))
            v = v if linear is maps[-1] else v.tanh()
        else:
            update = sum(plain_map(linear, v, modes))
            v = (name == "resfno") * v + (update if linear is maps[-1] else update.tanh())
    wanted = model.project(v[..., *[slice(2, -2)] * len(shape)].movedim(1, -1)).movedim(-1, 1)
    torch.testing.assert_close(model(field), wanted, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_fno_plain_answers_as_neuraloperator_does(dimensions):
    peer = pytest.importorskip("neuralop.models").FNO(
        (6,) * dimensions, 1, 1, 6, 3, positional_embedding=None, use_channel_mlp=False
    )
    ours = build_model("fno_plain", **SMALL, dimensions=dimensions, modes=6, activation="gelu")
    with torch.no_grad():
        for own, other in ((ours.lift, peer.lifting), (ours.project, peer.projection)):
            for linear, convolution in zip(own[::2], other.fcs, strict=True):
                linear.weight.copy_(convolution.weight.flatten(1))
                linear.bias.copy_(convolution.bias)
        blocks = peer.fno_blocks
        blocks.non_linearity = lambda v: v  # Without its MLP it would apply this twice.
        for index, (linear, sigma) in enumerate(ours.blocks):
            ours.blocks[index][1] = torch.nn.Identity() if index < 2 else sigma
            kernel = blocks.convs[index].weight.to_tensor()
            kernel = kernel.permute(*range(kernel.ndim - 1, 1, -1), 0, 1)
            kernel = torch.fft.ifftshift(kernel, dim=1) if dimensions == 2 else kernel
            linear.K_real.copy_(kernel.real)
            linear.K_imag.copy_(kernel.imag)
            linear.W.weight.copy_(blocks.fno_skips[index].conv.weight.flatten(1))
            linear.W.bias.copy_(blocks.convs[index].bias.flatten())
        field = torch.randn(2, 1, *(12, 16)[:dimensions])
        torch.testing.assert_close(ours(field), peer(field), rtol=1e-4, atol=1e-5)


def test_random_weights_have_the_authors_spread():
    maps = [block[0] for block in build_model("fno_plain", depth=16).blocks]
    assert (maps[0].K_real ** 2 + maps[0].K_imag ** 2).mean().item() == pytest.approx(
        1 / 64, rel=0.03
    )
    assert torch.cat([m.W.bias for m in maps]).var().item() == pytest.approx(1 / 64, rel=0.2)


def test_batch_norm_sees_the_whole_batch_and_only_the_kernel(randomised, monkeypatch):
    monkeypatch.setattr("wavecast.models.lifted.PIECE_VALUES", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)  # each thread adds to a piece
    model = randomised(build_model("bfno", **SMALL | {"depth": 1}, modes=4, batch_norm=True))
    field, G = torch.randn(5, 1, 16), model.blocks[0].branch
    z = model.lift(field.mT).mT
    local, spread = plain_map(G.linear, functional.softplus(z, 1000), 4)
    z = z + local + functional.batch_norm(spread, None, None, G.norm.weight, G.norm.bias, True)
    torch.testing.assert_close(model(field), model.project(z.mT).mT, rtol=1e-4, atol=1e-5)
    assert (model.piece_size(field), model.eval().piece_size(field)) == (5, 1)
