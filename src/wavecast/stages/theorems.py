"""Evaluate the paper's theorems with the constants of each trained network."""

from pathlib import Path
from typing import Any

from wavecast.report.bounds.depth import plot_depth_factors, write_depth_table
from wavecast.report.bounds.lipschitz import write_constant_table
from wavecast.report.bounds.measurements import read_distances, read_runs
from wavecast.report.bounds.risks import write_risk_table
from wavecast.report.labels import entries
from wavecast.stages.sample_errors import read_sample_errors


def run(
    settings: dict[str, Any],
    *,
    runs: list[Path],
    distances: Path,
    samples: list[Path],
    constants: list[Path],
    risks: list[Path],
    depths: list[Path],
    figures: list[Path],
) -> None:
    note, delta, models = settings["note"], settings["delta"], settings["models"]
    (law, test_sets), measured = read_distances(distances), read_runs(runs)
    networks = measured[entries(measured).isin(models)]
    errors = read_sample_errors(samples, models)
    write_constant_table(networks, law, constants[0].with_suffix(""), note=note)
    write_risk_table(
        networks, law, test_sets, errors, risks[0].with_suffix(""), delta=delta, note=note
    )
    write_depth_table(networks, law, depths[0].with_suffix(""), delta=delta, note=note)
    plot_depth_factors(networks, figures[0].with_suffix(""), note=note)
