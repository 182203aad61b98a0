import pytest
import torch

import wavecast
from wavecast.models import MODELS, layers, lifted
from wavecast.models.reference import plain_forward
from wavecast.models.registry import ACTIVATIONS

FOURIER = [name for name, model in MODELS.items() if model.module == "fourier"]


def speeds(*shape, dtype=torch.float32):
    return 1.5 + 3.5 * torch.rand(*shape, dtype=dtype)


def answers_and_gradients(name, settings, model, speed):
    """The model's output and gradients, paired with the plain version's."""
    leaves = [speed.requires_grad_(), *model.parameters()]
    ours = model.eval()(speed)
    plain = plain_forward(name, dict(model.named_parameters()), speed, **settings)
    direction = torch.randn_like(plain)
    gradients = (torch.autograd.grad(output, leaves, direction) for output in (ours, plain))
    return [(ours, plain), *zip(*gradients, strict=True)]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("name", FOURIER)
def test_the_modules_match_the_plain_version(name, activation, monkeypatch):
    monkeypatch.setattr(lifted, "PIECE_VALUES", 2 * 13 * 16 * 6)  # pieces of 2, 2 and 1 samples
    depth = [2, 1, 1] if name == "sfno_eps_v2" else 3
    settings = {"width": 6, "modes": 4, "padding": 3, "depth": depth, "activation": activation}
    if "mlp_activation" in MODELS[name].defaults:
        settings["mlp_activation"] = activation
    model = wavecast.build_model(name, **settings).double()
    for parameter in model.parameters():
        # Fresh norms and kernels are too near 1 and 0 to show a mistake.
        torch.nn.init.normal_(parameter, std=0.4)
    speed = speeds(5, 1, 10, 13, dtype=torch.float64)
    for ours, plain in answers_and_gradients(name, settings, model, speed):
        assert (ours - plain).norm() <= 1e-11 * plain.norm()


@pytest.mark.parametrize("name", ["fno", "sfno_eps_v2"])
def test_the_bregman_versions_start_as_the_identity_and_match_the_plain_ones(name, randomised):
    settings = {"width": 6, "modes": 4, "depth": 3, "update": "bregman", "beta": 5.0}
    model, z = wavecast.build_model(name, **settings), torch.randn(9, 8, 2, 6)
    assert torch.equal(model.blocks(z), z)
    speed = speeds(2, 1, 10, 13, dtype=torch.float64)
    for ours, plain in answers_and_gradients(name, settings, randomised(model).double(), speed):
        assert ours.norm() > 0 and (ours - plain).norm() <= 1e-11 * plain.norm()


def test_a_residual_keeps_its_weights_in_the_order_that_checkpoints_count_them():
    block = wavecast.build_model("sfno_eps_v2", width=2, modes=1).blocks[0][0]
    assert [key for key, _ in block.named_parameters()] == [
        *("norm.weight", "norm.bias", "branch.0.K_real", "branch.0.K_imag"),
        *("branch.0.W.weight", "branch.0.W.bias"),
    ]


@pytest.mark.parametrize("name", FOURIER)
def test_the_papers_size_matches_in_float32_and_every_weight_learns(name):
    pairs = answers_and_gradients(name, {}, wavecast.build_model(name), speeds(1, 1, 64, 64))
    assert pairs[0][0].shape == (1, 2, 64, 64)
    for ours, plain in pairs:
        assert ours.any()
        # Rounding over 18 blocks and sums of 5,329 points.
        assert (ours - plain).norm() <= 1e-4 * plain.norm()


def test_the_weights_are_counted_as_the_paper_counts_them():
    def count(module):
        # The paper counts a complex weight once.
        return sum(p.numel() for key, p in module.named_parameters() if "K_imag" not in key)

    for name in ("fno", "fno_residual", "sfno", "sfno_eps_v1"):
        model = wavecast.build_model(name)
        assert count(model.lift) == 756  # §4.2 of the paper
        assert round(count(model.blocks), -5) == 1_500_000


def test_v2_drops_both_branches_at_a_rate_rising_over_18_blocks():
    model = wavecast.build_model("sfno_eps_v2", width=4, modes=2)
    rates = [part.drop_rate for part in model.modules() if isinstance(part, layers.Residual)]
    assert rates == pytest.approx([0.3 * block / 17 for block in range(18) for _ in range(2)])
    speed = speeds(4, 1, 6, 6)
    assert not torch.equal(model(speed), model(speed))
    assert torch.equal(model.eval()(speed), model(speed))


def test_channels_are_settings_and_padding_may_be_zero():
    settings = {"width": 4, "modes": 2, "padding": 0, "in_channels": 3, "out_channels": 5}
    model = wavecast.build_model("sfno", **settings)
    output = model(speeds(2, 3, 4, 9))
    assert output.shape == (2, 5, 4, 9)
    assert output.is_contiguous()


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((2, 64, 64), r"must have shape \(batch, 1, nz, nx\)"),
        ((2, 64, 64, 1), r"has shape \(2, 64, 64, 1\)"),
        ((1, 1, 14, 64), "modes is 12, but a 14 x 64 grid with padding 9 holds at most 11"),
        ((1, 1, 64, 12), "holds at most 11"),
    ],
)
def test_an_input_that_does_not_fit_is_refused(shape, message):
    with pytest.raises(ValueError, match=message):
        wavecast.build_model("fno", width=2)(speeds(*shape))


@pytest.mark.parametrize("name", FOURIER)
def test_the_modules_run_under_autocast_as_on_a_gpu(name):
    model = wavecast.build_model(name, width=8, modes=3, depth=2).eval()
    features = speeds(2, 3, 8, 8)
    with torch.autocast("cpu"):
        rounded = model.unfused(features)
    rounded.sum().backward()
    exact = model.unfused(features)
    assert rounded.dtype == torch.float32
    assert 1e-4 < (rounded - exact).norm() / exact.norm() < 0.03
    assert all(weight.grad.isfinite().all() for weight in model.parameters())
