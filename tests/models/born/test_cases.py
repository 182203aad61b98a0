import numpy as np
import pytest
import torch

import wavecast
from wavecast.models.born import cases

SOURCES = [(x, 12.0) for x in np.linspace(0, 310, 21)]
SMALL = {"depth": 4, "nodes": (16, 16), "extent": (310, 230), "frequency": 12}


@pytest.fixture
def speed():
    values = wavecast.sample_speeds(2, shape=(24, 32), lengths=(0.3, 0.3), seed=3)
    return torch.tensor(values / 1000).float()[:, None]


@torch.no_grad()
def test_a_line_of_more_sources_than_nodes_gives_what_its_sources_give_apart(speed, monkeypatch):
    halves = [wavecast.build_model("born", **SMALL, sources=s) for s in (SOURCES[:9], SOURCES[9:])]
    apart = torch.cat([half(speed) for half in halves], dim=1)
    solved, run_stages = [], cases.run_stages
    monkeypatch.setattr(cases, "run_stages", lambda *a: solved.append(len(a[-1])) or run_stages(*a))
    together = wavecast.build_model("born", **SMALL, sources=SOURCES)(speed)
    assert solved == [2 * 16]
    assert (together - apart).norm() < 1e-5 * apart.norm()


def test_a_few_traced_sources_give_the_weights_gradient_without_bias(speed, monkeypatch):
    model = wavecast.build_model("born", **SMALL, sources=SOURCES[:12])

    def output_and_gradient():
        output = model(speed[:1])
        return output, torch.autograd.grad(output.square().sum(), model.weights)[0]

    with monkeypatch.context() as patch:
        patch.setattr(cases, "TRACED_SOURCES", 12)
        exact = output_and_gradient()
    draws = []
    for turn in range(3):  # Between them, the three draws hold every source once.
        order = torch.arange(12).roll(turn * cases.TRACED_SOURCES)
        monkeypatch.setattr(torch, "randperm", lambda count, device, order=order: order)
        draws.append(output_and_gradient())
    assert not torch.allclose(draws[0][1], exact[1], rtol=0.01)
    for parts, truth in zip(zip(*draws, strict=True), exact, strict=True):
        assert (sum(parts) / 3 - truth).norm() < 1e-4 * truth.norm()


def test_a_gradient_in_the_speed_is_never_sampled(speed):
    model, speed = wavecast.build_model("born", **SMALL, sources=SOURCES), speed.requires_grad_()
    first, second = (torch.autograd.grad(model(speed).square().sum(), speed) for _ in range(2))
    torch.testing.assert_close(first, second)
