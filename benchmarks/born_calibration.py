"""Fit the constants of born's error estimate, on the training family alone.

    python benchmarks/born_calibration.py [RUN]

Each constant is the one that makes its part of the estimate right in the geometric mean.
"""

import sys

import numpy as np
import torch
from scipy.optimize import least_squares

import wavecast
from wavecast.models.born.basis import basis_for
from wavecast.models.born.estimate import FLOOR, indicators
from wavecast.models.born.layout import layout_for
from wavecast.models.born.medium import medium_on
from wavecast.models.born.refinement import run_stages
from wavecast.models.born.schedule import plain_table
from wavecast.models.born.stages import residual_of

SAMPLES, SHAPE = 16, (128, 128)
SOURCES = np.array([[610.0, 10.0], [333.0, 777.0], [1270.0, 400.0]])
# Coarser grids than the model's stand in for slower and rougher media.
GRIDS = {15: [(32, 40), (48, 48), (64, 56)], 11: [(32, 32), (48, 48)], 7: [(16, 24), (32, 32)]}


def distance(fields, truth):
    return ((fields - truth).flatten(2).norm(dim=2) / truth.flatten(2).norm(dim=2)).flatten()


def measure(model, speed, frequency, nodes, truth):
    """(error, indicator) of the learned stages, then (error, indicators) of the grid."""
    basis = basis_for(model.extent, nodes, speed.device)
    layout = layout_for(basis, SOURCES, SHAPE, SHAPE, 10.0)
    cases = torch.arange(SAMPLES).repeat_interleave(len(SOURCES))
    medium, loads = (
        medium_on(basis, speed, frequency).take(cases),
        layout.loads.repeat(SAMPLES, 1, 1),
    )
    pressures, found = [], []
    for table in (model.table(medium), plain_table(300, medium)):
        field = run_stages(basis, medium, table, loads)
        pressures.append(layout.pressure(field.unflatten(0, (SAMPLES, -1)), speed, frequency))
        found.append(indicators(basis, medium, field, residual_of(basis, medium, loads, field)))
    return torch.stack(
        [distance(*pressures), found[0][0], distance(pressures[1], truth), *found[1][1:]]
    )


def report(name, estimate, error):
    low, middle, high = np.quantile(estimate / error, [0.05, 0.5, 0.95])
    print(f"{name}: estimate / error is {middle:.2f}, and {low:.2f} to {high:.2f} in 90% of cases")


def main(run="born"):
    model = wavecast.load(run, device="cpu").model
    speed = torch.tensor(wavecast.sample_speeds(SAMPLES, seed=2024), dtype=torch.float32)
    rows = []
    for frequency, grids in GRIDS.items():
        survey = {"spacing": 10, "frequency": frequency, "sources": SOURCES}
        truth = torch.tensor(wavecast.solve(speed.numpy(), **survey, tolerance=3e-4))
        rows += [measure(model, speed, frequency, nodes, truth) for nodes in grids]
    stage_error, left, grid_error, aliased, known = torch.cat(rows, dim=1).double().numpy()

    matters = stage_error > FLOOR
    residual = np.exp(np.log(stage_error / left)[matters].mean())
    fit = least_squares(lambda c: np.log((known + np.exp(c) * aliased) / grid_error), [-4])
    aliasing = np.exp(fit.x[0])
    print(f"RESIDUAL, ALIASING = {residual:.2g}, {aliasing:.2g}")
    report("stages", residual * left[matters], stage_error[matters])
    report("grid", known + aliasing * aliased, grid_error)


if __name__ == "__main__":
    main(*sys.argv[1:])
