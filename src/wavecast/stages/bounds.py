"""Tabulate the Lipschitz constants and the distances, and draw errors against distance."""

from pathlib import Path
from typing import Any

from wavecast.report.bounds.distances import write_distance_table
from wavecast.report.bounds.error_figure import plot_error_against_distance
from wavecast.report.bounds.lipschitz import write_lipschitz_table
from wavecast.report.bounds.measurements import read_distances, read_runs
from wavecast.report.errors import mean_errors
from wavecast.stages.sample_errors import read_sample_errors


def run(
    settings: dict[str, Any],
    *,
    runs: list[Path],
    distances: Path,
    samples: list[Path],
    lipschitz: list[Path],
    wasserstein: list[Path],
    figures: list[Path],
) -> None:
    note, (_, test_sets) = settings["note"], read_distances(distances)
    write_lipschitz_table(read_runs(runs), lipschitz[0].with_suffix(""), note=note)
    write_distance_table(
        test_sets, wasserstein[0].with_suffix(""), delta=settings["delta"], note=note
    )
    errors = mean_errors(read_sample_errors(samples, settings["models"]))
    plot_error_against_distance(errors, test_sets, figures[0].with_suffix(""), note=note)
