"""The upper and the lower bound, against each other and against dense Jacobians."""

import math

import pytest
import torch
from torch import nn

from wavecast import build_model
from wavecast.analysis.bounds.constants import constants_of
from wavecast.analysis.bounds.lower import lower_bound
from wavecast.analysis.bounds.theorems import log10_lemma_7_5
from wavecast.analysis.bounds.upper import GELU_SLOPE, log10_upper_bound
from wavecast.models.fourier import FourierOperator

NETWORKS = ["fno", "fno_residual", "sfno", "sfno_eps_v1", "sfno_eps_v2"]
SHAPE = (5, 6)


def network(name, seed=0, **settings):
    torch.manual_seed(seed)
    model = build_model(name, **{"width": 4, "modes": 2, "depth": 2, "padding": 1} | settings)
    with torch.no_grad():
        for weight in model.parameters():
            weight.normal_(std=0.7)
        next(model.lift.parameters()).abs_()  # so that the lift's few ReLUs are not all dead
    return model.eval()


def speed(seed=0, shape=SHAPE):
    return 1.5 + 3.5 * torch.rand(1, 1, *shape, generator=torch.Generator().manual_seed(seed))


def jacobian_norm(model, point):
    jacobian = torch.func.jacrev(model)(point).detach()
    return torch.linalg.matrix_norm(jacobian.reshape(-1, point.numel()), 2).item()


@pytest.mark.parametrize("activation", ["gelu", "relu", "leaky_relu", "identity"])
@pytest.mark.parametrize("name", NETWORKS)
def test_the_dense_jacobian_lies_between_the_bounds(name, activation):
    model, point = network(name, activation=activation), speed()
    exact, measured = jacobian_norm(model, point), lower_bound(model, point, steps=12)
    # The quotient is taken over a short step, which may cross a ReLU's kink.
    assert 0.9 * exact < measured <= 1.0001 * exact
    assert exact < 10 ** log10_upper_bound(model, SHAPE)


@pytest.mark.parametrize("name", NETWORKS)
def test_the_upper_bound_holds_for_a_network_trained_to_be_steep(name):
    model, point = network(name), speed()
    optimiser, step = torch.optim.SGD(model.parameters(), lr=0.1), 0.01 * (speed(1) - 3.25)
    before = lower_bound(model, point)
    for _ in range(30):
        optimiser.zero_grad()
        (-(model(point + step) - model(point)).norm().log()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
    assert before < lower_bound(model, point) <= 10 ** log10_upper_bound(model, SHAPE)


def test_both_bounds_are_exact_for_a_chain_of_scalings():
    model = network("fno", width=2, padding=0, activation="identity").requires_grad_(False)
    for weight in model.parameters():
        weight.zero_()
    model.lift[0].weight[0] = torch.tensor([2.0, 7, 7])  # the coordinates' weights do not count
    model.lift[2].weight[0, 0], model.project.weight[1, 0] = 3, 0.5
    for block in model.blocks:
        block[0].W.weight[0, 0], block[0].K_real[1, 1, 0, 0] = 1, 4
    assert 10 ** log10_upper_bound(model, SHAPE) == pytest.approx(2 * 3 * 5 * 5 * 0.5)
    assert lower_bound(model, speed()) == pytest.approx(75, rel=1e-3)


def test_layer_norm_attains_its_factor_and_breaks_the_lemma():
    model = network("fno_residual", depth=1, padding=0, activation="identity").double()
    model.requires_grad_(False)
    for weight in model.parameters():
        weight.zero_()
    model.lift = nn.Linear(3, 4).double().requires_grad_(False)
    model.lift.weight.zero_(), model.lift.bias.zero_()
    model.lift.weight[:2, 0] = model.project.weight[0, :2] = torch.tensor([1, -1]) / 2**0.5
    model.blocks[0].norm.weight.fill_(1)
    model.blocks[0].branch[0].W.weight.copy_(torch.eye(4))
    measured = lower_bound(model, torch.zeros(1, 1, *SHAPE, dtype=torch.float64))
    assert measured == pytest.approx(1 + 1e-5**-0.5, rel=1e-3)
    assert measured <= 10 ** log10_upper_bound(model, SHAPE) < 1.001 * measured
    assert 10 ** log10_lemma_7_5(constants_of(model, SHAPE)) == pytest.approx(1)


def test_the_lemma_bounds_the_blocks_of_an_fno():
    model = network("fno", depth=3, padding=0)
    blocks = nn.Sequential(*model.blocks).eval()
    measured = lower_bound(
        lambda v: blocks(v.permute(3, 2, 0, 1).contiguous()).permute(2, 3, 1, 0),
        torch.randn(1, 4, *SHAPE),
    )
    assert 1 < measured < 10 ** log10_lemma_7_5(constants_of(model, SHAPE))


def test_gelu_is_steeper_than_one():
    x = torch.linspace(-6, 6, 100_001, dtype=torch.float64)
    slopes = nn.functional.gelu(x).diff() / x.diff()
    assert slopes.abs().max() == pytest.approx(GELU_SLOPE, rel=1e-7)


def test_kept_branches_are_scaled_up_in_training():
    model = network("sfno_eps_v2", drop_path=0.5)
    in_use = log10_upper_bound(model, SHAPE)
    # The last block's two branches double, and each dwarfs its skip.
    assert 10 ** (log10_upper_bound(model.train(), SHAPE) - in_use) == pytest.approx(4, rel=0.01)
    with pytest.raises(ValueError, match="eval"):
        lower_bound(model, speed())


def test_a_bound_beyond_any_float_keeps_its_logarithm():
    assert 308 < log10_upper_bound(network("sfno_eps_v1", depth=60), SHAPE) < 1000


@pytest.mark.parametrize(
    ("name", "settings", "skip", "mlp", "survival", "c_sigma"),
    [
        ("fno", {}, False, False, [1, 1], GELU_SLOPE),
        ("fno_residual", {"activation": "relu"}, True, False, [1, 1], 1),
        ("sfno", {"activation": "identity"}, False, True, [1, 1], GELU_SLOPE),
        ("sfno_eps_v1", {"activation": "relu", "mlp_activation": "relu"}, True, True, [1, 1], 1),
        ("sfno_eps_v2", {"depth": [1, 2]}, True, True, [1, 0.85, 0.7], GELU_SLOPE),
    ],
)
def test_constants_follow_the_architecture(name, settings, skip, mlp, survival, c_sigma):
    model = network(name, **settings)
    constants = constants_of(model, SHAPE)
    assert (constants.has_skip, constants.has_mlp, constants.c_sigma) == (skip, mlp, c_sigma)
    assert constants.survival == pytest.approx(survival)
    assert constants.c_d == (16 if mlp else 4)
    matrices = [weight for weight in model.blocks.parameters() if weight.ndim == 2]
    largest = max(torch.linalg.matrix_norm(matrix, 2).item() for matrix in matrices)
    assert constants.c_w == pytest.approx(largest)
    assert log10_upper_bound(model, SHAPE) is not None


def test_anything_unknown_has_no_upper_bound():
    class Steeper(nn.ReLU):
        def forward(self, v):
            return 100 * v

    hooked = network("fno")
    hooked.project.register_forward_hook(lambda layer, inputs, output: 100 * output)
    ends = {"padding": 0, "in_channels": 1, "out_channels": 2}
    others = [build_model("born"), build_model("mean_field"), nn.Conv2d(1, 2, 1), hooked]
    for model in [*others, FourierOperator([Steeper()], 4, 2, **ends)]:
        assert log10_upper_bound(model, SHAPE) is None


def test_a_diverged_network_has_neither_bound():
    model = network("fno").requires_grad_(False)
    model.project.weight[0, 0] = torch.nan
    assert math.isnan(lower_bound(model, speed()))
    with pytest.raises(ValueError, match="not finite"):
        log10_upper_bound(model, SHAPE)


def test_norms_do_not_depend_on_the_grids():
    # Averaging 2 × 2 cells keeps a constant, so its norm in L² is 1. Its matrix's is 1/2.
    assert lower_bound(nn.AvgPool2d(2).eval(), speed(shape=(8, 6))) == pytest.approx(1, rel=1e-3)


def test_more_steps_than_dimensions_still_give_the_norm():
    scales = torch.tensor([1.0, -3, 2]).view(1, 1, 3)
    assert lower_bound(lambda v: scales * v, torch.ones(1, 1, 3), 20) == pytest.approx(3, rel=1e-3)


def test_constant_maps_measure_zero():
    assert lower_bound(build_model("mean_field").eval(), speed()) == 0
    assert lower_bound(torch.ones_like, speed()) == 0


def test_a_wrong_gradient_cannot_raise_the_lower_bound():
    def doubled_with_a_steep_gradient(v):
        return 2 * v.detach() + 100 * (v - v.detach())

    assert lower_bound(doubled_with_a_steep_gradient, speed()) == pytest.approx(2, rel=1e-3)
