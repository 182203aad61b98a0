import copy
import subprocess
import sys

import torch
from torch import nn

from wavecast.training.optimiser import AdamW


def test_steps_and_state_are_those_of_torchs_fused_adamw():
    torch.manual_seed(0)
    model = nn.ModuleList(nn.Linear(5, 5) for _ in range(3))
    twin = copy.deepcopy(model)
    ours = AdamW(model.parameters(), weight_decay=0.3)
    theirs = torch.optim.AdamW(twin.parameters(), weight_decay=0.3, fused=True)
    for step, batch in enumerate(torch.randn(6, 4, 5)):
        for layers, optimiser in ((model, ours), (twin, theirs)):
            optimiser.param_groups[0]["lr"] = 0.1 / (1 + step)
            optimiser.zero_grad()
            # The middle layer has a gradient at every other step, and the last never has one.
            (layers[1] if step % 2 else torch.sin)(layers[0](batch)).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(model.state_dict(), twin.state_dict(), rtol=0, atol=0)
    torch.testing.assert_close(ours.state, theirs.state_dict()["state"], rtol=0, atol=0)


def test_a_step_does_not_import_the_compiler():
    program = """
import sys, torch
from wavecast.training.optimiser import AdamW
weight = torch.ones(3, requires_grad=True)
weight.sum().backward()
AdamW([weight], 0.1).step()
assert (weight < 1).all() and "torch._dynamo" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
