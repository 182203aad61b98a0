"""The loop on a 1-D problem that is no wavefield, against a textbook loop."""

import copy

import pytest
import torch
from torch import nn

from wavecast.metrics import relative_error
from wavecast.models.operator import Operator
from wavecast.training.examples import Examples
from wavecast.training.loop import Loop
from wavecast.training.progress import Progress
from wavecast.training.recipe import Recipe


class Line(Operator):
    inputs = ("initial", "forcing")

    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)
        self.seen = []

    def piece_size(self, *inputs):
        return 3

    def forward(self, initial, forcing):
        if self.training:
            self.seen += initial[:, 0].tolist()
        return self.linear(initial) + 2 * forcing


class LineTask:
    loss = staticmethod(relative_error)


def examples(count):
    inputs = {name: torch.randn(count, 4) for name in ("unused", "forcing", "initial")}
    return Examples(inputs, torch.randn(count, 4))


def test_it_is_adamw_with_a_step_schedule_on_the_mean_loss(tmp_path):
    torch.manual_seed(0)
    training, validation, model = examples(17), examples(5), Line()
    twin = copy.deepcopy(model)
    recipe = Recipe(
        epochs=5,
        batch_size=7,
        learning_rate=0.05,
        weight_decay=0.3,
        decay_every=2,
        precision="float32",
    )
    loop = Loop(model, LineTask(), recipe, Progress("line", 5, 3), tmp_path / "state", {}, 300)
    loop.run(training, validation)

    def loss(batch):
        output = twin(batch.inputs["initial"], batch.inputs["forcing"])
        return ((output - batch.targets).norm(dim=1) / batch.targets.norm(dim=1)).mean()

    names = training.inputs["initial"][:, 0].tolist()
    orders = torch.tensor([names.index(name) for name in model.seen]).view(5, 17)
    assert len(orders.unique(dim=0)) == 5
    optimiser = torch.optim.AdamW(twin.parameters(), lr=0.05, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, step_size=2, gamma=0.5)
    for order, row in zip(orders, loop.position.history, strict=True):
        assert sorted(order) == list(range(17))
        total = 0.0
        for samples in order.split(7):
            optimiser.zero_grad()
            (mean := loss(training[samples])).backward()
            optimiser.step()
            total += mean.item() * len(samples)
        assert row["learning_rate"] == schedule.get_last_lr()[0]
        assert row["train_loss"] == pytest.approx(total / 17, rel=1e-5)
        assert row["validation_loss"] == pytest.approx(loss(validation).item(), rel=1e-5)
        schedule.step()
    torch.testing.assert_close(model.state_dict(), twin.state_dict())


@pytest.mark.parametrize(
    "setting",
    [
        {"epochs": -1},
        {"precision": "float16"},
        {"max_training_samples": 0},
        {"max_validation_samples": 0.5},
        {"batch_size": 2.5},
        {"learning_rate": float("nan")},
        {"learning_rate": "1e-3"},
        {"weight_decay": -1},
        {"decay_factor": 2},
        {"seed": -1},
    ],
)
def test_an_impossible_recipe_is_refused(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} is .* but must be"):
        Recipe(**setting)
