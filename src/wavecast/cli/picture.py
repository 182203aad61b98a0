"""Which wavefields `--plot` shows, and what it calls them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.cli.job import Job

type Case = tuple[int, int]  # the indices of a frequency and a source

# So many wavefields at most.
SHOWN = 5


def evenly_spread(job: Job, most: int) -> list[Case]:
    frequencies, sources = job.shape[:2]
    places = np.unique(np.linspace(0, frequencies * sources - 1, most).round().astype(int))
    return [divmod(place, sources) for place in places.tolist()]


def draw(path: Path, job: Job, pressures: Mapping[Case, Any], by: str = "") -> None:
    panels = {_label(job, case): pressure for case, pressure in pressures.items()}
    total = job.shape[0] * job.shape[1]
    note = f"{len(pressures)} of the {total:,} wavefields." * (len(pressures) < total)
    _plot(path, job, f", predicted by {by}" * bool(by), note, panels)


def draw_check(
    path: Path, job: Job, case: Case, predicted: NDArray[Any], solved: NDArray[Any], by: str
) -> None:
    total, misfit = job.shape[0] * job.shape[1], abs(predicted - solved)
    relative = np.linalg.norm(misfit) / np.linalg.norm(solved)
    _plot(
        path,
        job,
        f", {_label(job, case)}",
        f"The worst of the {total:,} wavefields." * (total > 1),
        {f"Predicted by {by}": predicted, "Solved": solved},
        error=(f"Relative error {relative:.2g}", misfit),
    )


def _label(job: Job, case: Case) -> str:
    x, z = job.sources[case[1]]
    return f"{job.frequencies[case[0]]:g} Hz, source at ({x:g}, {z:g}) m"


def _plot(path: Path, job: Job, more: str, note: str, panels: dict[str, Any], **error: Any) -> None:
    from wavecast.report.figures.solution import plot_solution  # Matplotlib is slow to import

    title = (
        Path(job.model.about["source"]).name + ", rescaled" * ("scaled" in job.model.about) + more
    )
    where = {"sources": job.sources, "receivers": job.receivers}
    plot_solution(path, job.model, panels, **where, **error, title=title, note=note)  # type: ignore[arg-type]
    print(f"Wrote {path}.")
