"""The kernels against the plain `torch.fft` models in double precision."""

import copy
import ctypes
import mmap
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

import wavecast
from wavecast.models import MODELS
from wavecast.models.fused import buffers, network
from wavecast.models.fused.vectors import HAS_PAIRS
from wavecast.models.reference import plain_forward
from wavecast.models.registry import ACTIVATIONS

FOURIER = [name for name, model in MODELS.items() if model.module == "fourier"]
SMALL = {"width": 6, "modes": 3, "padding": 2}


def lively(name, **settings):
    """Fresh norms and kernels are too near 1 and 0 to show a mistake."""
    model = wavecast.build_model(name, **settings).eval()
    for key, weight in model.named_parameters():
        torch.nn.init.normal_(weight, std=model.width**-0.5 if weight.ndim > 1 else 0.5)
        weight.data += "norm.weight" in key
    return model


def speeds(*shape):
    return (1.5 + 3.5 * torch.rand(*shape)).requires_grad_()


def results(function, leaves, direction):
    output = function()
    return [output, *torch.autograd.grad(output, leaves, direction.to(output))]


def errors(name, settings, shape, bfloat16=False):
    """Of the output, and of the gradients in the speed and in each weight."""
    model, speed = lively(name, **settings), speeds(*shape)
    direction = torch.randn(shape[0], model.project.out_features, *shape[2:])
    with torch.autocast("cpu", enabled=bfloat16):
        ours = results(lambda: model(speed), [speed, *model.parameters()], direction)
    assert "_Network" in ours[0].grad_fn.next_functions[0][0].name()
    weights = {key: value.double() for key, value in model.named_parameters()}
    plain = results(
        lambda: plain_forward(name, weights, speed.double(), **settings),
        [speed, *weights.values()],
        direction,
    )
    return np.array([((a - b).norm() / b.norm()).item() for a, b in zip(ours, plain, strict=True)])


def random_job(seed):
    rng = np.random.default_rng(seed)
    nz, nx, padding = (int(n) for n in (*rng.integers(2, 36, 2), rng.integers(0, 5)))
    most = min((nz + padding) // 2, (nx + padding) // 2 + 1)
    settings = {
        "width": int(rng.choice([4, 5, 12, 16, 17, 33, 50])),
        "modes": int(rng.choice([1, most, rng.integers(1, most + 1)])),
        "depth": 2 if FOURIER[seed % 5] != "sfno_eps_v2" else [1, 1],
        "padding": padding,
        "in_channels": int(rng.choice([1, 20])),
        "out_channels": int(rng.choice([1, 2, 70])),
    }
    return FOURIER[seed % 5], settings, (rng.choice([1, 3, 9, 19]), settings["in_channels"], nz, nx)


@pytest.mark.parametrize("seed", range(25))
def test_any_size_matches(seed):
    assert errors(*random_job(seed)).max() < 1e-4


@pytest.mark.parametrize("activation", ["gelu", "relu", "leaky_relu", "identity"])
@pytest.mark.parametrize("name", FOURIER)
def test_every_activation_matches(name, activation):
    settings = SMALL | {"depth": 2, "activation": activation}
    assert errors(name, settings, (3, 1, 10, 13)).max() < 1e-4


@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name != "mish"])
@pytest.mark.parametrize(
    ("name", "update"), [("fno", "classical"), ("fno", "bregman"), ("sfno_eps_v2", "bregman")]
)
def test_every_activation_matches_before_a_step(name, update, activation):
    settings = SMALL | {"depth": 2, "activation": activation, "update": update, "beta": 4.0}
    assert errors(name, settings, (3, 1, 10, 13)).max() < 1e-4


def field_errors(seed, bfloat16=False):
    """As `errors`, for a Bregman paper's model of any size against its own modules."""
    rng = np.random.default_rng(seed)
    shape = [int(n) for n in (rng.integers(2, 36, 2) if seed % 2 else rng.integers(2, 200, 1))]
    padding, name = int(rng.integers(0, 4)), ("bfno", "fno_plain", "resfno")[seed % 3]
    model = lively(
        name,
        dimensions=len(shape),
        width=int(rng.choice([4, 5, 16, 17, 32, 50])),
        modes=int(rng.choice([1, min(shape) + 2 * padding, rng.integers(1, min(shape) + 1)])),
        hidden=int(rng.choice([7, 128])),
        depth=2,
        padding=padding,
        beta=20.0,
    )
    field = torch.randn(rng.choice([1, 3, 9, 19]), 1, *shape, requires_grad=True)
    direction, twin = torch.randn(field.shape), copy.deepcopy(model).double()
    with torch.autocast("cpu", enabled=bfloat16):
        ours = results(lambda: model(field), [field, *model.parameters()], direction)
        with torch.no_grad():
            assert torch.equal(model(field), ours[0])
    assert "_Network" in ours[0].grad_fn.next_functions[0][0].name()
    plain = results(lambda: twin(field.double()), [field, *twin.parameters()], direction)
    pairs = zip(ours, plain, strict=True)
    # On a kernel of one mode, the imaginary part has no gradient.
    return np.array([((a - b).norm() / (b.norm() + 1e-3)).item() for a, b in pairs])


@pytest.mark.parametrize("seed", range(24))
def test_any_line_or_plane_matches(seed):
    assert field_errors(seed).max() < 1e-4


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_threads_share_the_samples(threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    assert errors("sfno_eps_v1", SMALL | {"depth": 2}, (7, 1, 10, 13)).max() < 1e-4


@pytest.mark.skipif(not HAS_PAIRS, reason="This processor has no bfloat16 products.")
@pytest.mark.parametrize("name", FOURIER)
def test_autocast_rounds_to_bfloat16(name):
    found = errors(name, {"width": 17, "modes": 5, "depth": 2}, (3, 1, 20, 24), bfloat16=True)
    # bfloat16 keeps 8 bits, so each product is off by about 0.2%.
    assert 1e-4 < found[0] < 0.02
    assert found.max() < 0.1


def unfused(model):
    twin = copy.deepcopy(model)
    twin.project.register_forward_hook(lambda *_: None)
    return twin


@pytest.mark.parametrize("settings", [{}, {"update": "bregman", "beta": 4.0}])
def test_skipping_a_dropped_branch_equals_multiplying_it_by_zero(settings):
    model = lively("sfno_eps_v2", **SMALL, **settings, depth=[2, 1], drop_path=0.7).train()
    speed, direction = speeds(9, 1, 8, 8), torch.randn(9, 2, 8, 8)
    both = []
    for version in (model, unfused(model)):
        torch.manual_seed(1)
        both.append(results(lambda: version(speed), [speed, *version.parameters()], direction))  # noqa: B023
    assert not torch.allclose(both[0][0], model.eval()(speed))
    for ours, plain in zip(*both, strict=True):
        assert (ours - plain).norm() <= 1e-4 * plain.norm()


def test_second_derivatives_drop_the_same_branches():
    model = lively("sfno_eps_v2", **SMALL, depth=3, drop_path=0.7).train()
    speed, both = speeds(4, 1, 8, 8), []
    for version in (model, unfused(model)):
        torch.manual_seed(1)
        (slope,) = torch.autograd.grad(version(speed).square().sum(), speed, create_graph=True)
        both.append(torch.autograd.grad(slope.square().sum(), version.lift.weight)[0])
    assert (both[0] - both[1]).norm() <= 1e-3 * both[1].norm()


def test_frozen_weights_leave_the_speeds_gradient_as_it_is():
    model, speed = lively("sfno_eps_v1", **SMALL), speeds(2, 1, 8, 8)
    (wanted,) = torch.autograd.grad(model(speed).sum(), speed)
    (found,) = torch.autograd.grad(model.requires_grad_(False)(speed).sum(), speed)
    assert torch.equal(found, wanted)


def test_later_calls_overwrite_nothing_that_is_still_held():
    model, speed = lively("sfno", **SMALL), speeds(2, 1, 8, 8)
    output = model(speed)
    first = torch.autograd.grad(output.sum(), list(model.parameters()), retain_graph=True)
    before = [tensor.clone() for tensor in (output, *first)]
    model(speeds(2, 1, 8, 8)).sum().backward()
    again = torch.autograd.grad(output.sum(), list(model.parameters()))
    assert all(map(torch.equal, before, (output, *first)))
    assert all(map(torch.equal, first, again))


def test_a_sample_that_is_not_finite_spoils_only_itself():
    model, speed = lively("sfno_eps_v1", **SMALL), speeds(3, 1, 8, 8).detach()
    clean = model(speed)
    speed[1, 0, 2, 2] = torch.nan
    spoiled = model(speed)
    assert spoiled[1].isnan().all()
    assert torch.equal(spoiled[::2], clean[::2])


def test_hooks_changed_layers_and_torchs_transforms_get_the_modules():
    model, speed = lively("fno", **SMALL), speeds(2, 1, 8, 8)
    wanted, seen = model(speed), []
    assert torch.allclose(torch.func.vmap(model)(speed[:, None])[:, 0], wanted, atol=1e-4)
    assert torch.allclose(torch.func.jvp(model, (speed,), (speed,))[0], wanted, atol=1e-4)
    with model.blocks[0].register_forward_hook(lambda *_: seen.append(1)):
        model(speed)
    assert seen
    model.blocks[0][1] = torch.nn.Tanh()
    assert not torch.allclose(model(speed), wanted, atol=1e-3)
    model.blocks[0][1], model.project = torch.nn.GELU(), torch.nn.Linear(99, 2)
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        model(speed)


def test_memory_is_used_again_and_goes_with_the_model():
    model, speed, counts = lively("fno", **SMALL), speeds(1, 1, 8, 8), []
    for _ in range(4):
        model(speed).sum().backward()
        model.zero_grad()
        counts.append(sum(map(len, network._MEMORY[model.lift][1].free.values())))
    assert 0 < counts[1] == counts[3]
    models = len(network._MEMORY)
    del model
    assert len(network._MEMORY) == models - 1


def guarded(_, *shape):
    """Ends at a page that must not be touched. Full of NaN, so that an unwritten entry shows."""
    size = 4 * (int(np.prod(shape)) + buffers.SLACK)
    usable, guard = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE, 64 * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, usable + guard), np.uint8)
    memory[:usable] = 255
    end = ctypes.c_void_p(memory.ctypes.data + usable)
    assert ctypes.CDLL(None).mprotect(end, ctypes.c_size_t(guard), 0) == 0
    return memory[usable - size : usable].view(np.float32)[: -buffers.SLACK].reshape(shape)


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["own", "generic"])
def test_no_kernel_strays_past_its_buffers(processor):
    subprocess.run([sys.executable, __file__], check=True, env=os.environ | processor)


if __name__ == "__main__":
    buffers.Buffers.empty = guarded
    for seed in range(100, 130):
        torch.manual_seed(seed)
        assert errors(*random_job(seed), bfloat16=seed % 2 == 1).max() < (1 if seed % 2 else 1e-3)
        assert field_errors(seed, bfloat16=seed % 4 > 1).max() < (1 if seed % 4 > 1 else 1e-2)
