import pytest
import torch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def randomised():
    """Fresh weights, many of them zero, would hide a mistake."""

    def randomise(model, std=None):
        torch.manual_seed(0)
        for weight in model.parameters():
            torch.nn.init.normal_(weight, std=std or (weight.shape[-1] + 3) ** -0.5)
        return model

    return randomise
