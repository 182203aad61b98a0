"""What all the Bregman paper's models promise."""

import pytest
import safetensors.torch
import torch

from wavecast import build_model
from wavecast.models import MODELS, field_operator

FIELD = [name for name, model in MODELS.items() if "field" in model.tasks]
VARIANTS = [(name, {}) for name in FIELD] + [
    ("bfno", {"batch_norm": True}),
    ("fno_plain", {"batch_norm": True}),
    ("bfno", {"initialisation": "random"}),
    ("fno_plain", {"initialisation": "identity"}),
]
SHAPES = [(24,), (10, 12)]


def small(name, shape, **settings):
    torch.manual_seed(0)
    own = {"grid": shape, "levels": 2} if "grid" in MODELS[name].defaults else {"modes": 4}
    return build_model(name, **{"dimensions": len(shape), "width": 8, **own, **settings})


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "settings"), VARIANTS)
def test_every_weight_learns_and_can_be_stored(name, settings, shape):
    model, field = small(name, shape, **settings), torch.randn(4, 1, *shape)
    optimiser, losses = torch.optim.Adam(model.parameters(), 1e-3), []
    for _ in range(4):
        optimiser.zero_grad()
        losses.append((model(field) - field).square().mean())
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0]
    assert [key for key, weight in model.named_parameters() if not weight.grad.any()] == []
    twin = small(name, shape, **settings)
    twin.load_state_dict(safetensors.torch.load(safetensors.torch.save(model.state_dict())))
    assert torch.equal(twin.eval()(field), model.eval()(field))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "settings"),
    [("bfno", {}), ("bfno", {"batch_norm": True}), ("bwno", {}), ("bffno", {})],
)
def test_bregman_layers_start_as_the_identity(name, settings, shape):
    model, z = small(name, shape, **settings), torch.randn(*shape[::-1], 3, 8)
    assert torch.equal(model.blocks(z), z)
    assert not torch.equal(small(name, shape, initialisation="random").blocks(z), z)


def test_the_classical_control_starts_as_one_relu():
    v = torch.randn(24, 3, 8)
    assert torch.equal(small("fno_plain", (24,), initialisation="identity").blocks(v), v.relu())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["bfno", "bwno", "bffno"])
def test_64_layers_of_the_sharpest_softplus_stay_finite_in_float32(name, shape):
    model = small(name, shape, depth=64, initialisation="random")
    assert model.blocks[1].sigma.beta == 1000
    field = 10 * torch.randn(2, 1, *shape)
    exact = small(name, shape, depth=64, initialisation="random").double()(field.double())
    for run in (model, model.unfused):
        output = run(field)
        assert (output - exact).norm() < 1e-4 * exact.norm()
        gradients = torch.autograd.grad(output.sum(), list(model.parameters()))
        assert all(gradient.isfinite().all() for gradient in gradients)


@pytest.mark.parametrize("name", FIELD)
def test_the_modules_run_under_autocast_as_on_a_gpu(name):
    model, field = small(name, (10, 12), initialisation="random"), torch.randn(2, 1, 10, 12)
    with torch.autocast("cpu"):
        rounded = model.unfused(field)
    rounded.sum().backward()
    assert 0 < (rounded - model(field)).norm() < 0.05 * rounded.norm()


def test_a_deep_model_takes_pieces_that_fit_in_memory_on_any_device():
    field = torch.empty(32, 1, 128, 128, device="meta")
    shallow, deep = (build_model("bfno", dimensions=2, depth=depth) for depth in (4, 64))
    assert shallow.piece_size(field) == 32
    assert 2 * 64 * 32 * 128**2 * deep.piece_size(field) < field_operator.KEPT_VALUES


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("bfno", (2, 1, 64, 64), r"must have shape \(batch, 1, nx\)"),
        ("bfno", (2, 1, 15), "modes need 16 points"),
        ("ffno", (2, 1, 29), "modes need 30 points"),
        ("wno", (2, 1, 512), r"built for \[1024\]. Build it with grid=\[512\]"),
    ],
)
def test_an_input_that_does_not_fit_is_refused(name, shape, message):
    with pytest.raises(ValueError, match=message):
        build_model(name, width=2)(torch.zeros(shape))
