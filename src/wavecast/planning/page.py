"""The settings of the page and of its browser of predictions."""

from typing import Any

from wavecast.config import Config
from wavecast.config.families import FileFamily, Regions
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.plan import Settings, with_code
from wavecast.planning.reports import SUMMARY, Report
from wavecast.planning.sweep_reports import SweepReport
from wavecast.report.labels import counted


def browser_settings(reports: dict[str, Report]) -> Settings:
    """The browser shows each experiment's first seed."""
    experiments = [
        {
            "name": report.name,
            "models": report.models,
            "seed": report.seeds[0],
            "test_sets": report.shown,
            "note": report.note,
        }
        for report in reports.values()
    ]
    return with_code("predictions", experiments=experiments)


def page_settings(
    config: Config,
    reports: dict[str, Report],
    sweeps: dict[str, SweepReport],
    exhibits: list[Exhibit],
) -> Settings:
    experiments = [
        {
            "name": report.name,
            "about": _about(report),
            "dataset": report.dataset,
            "seeds": report.seeds,
            "test_sets": report.shown,
            "summary": report.table(SUMMARY),
        }
        for report in reports.values()
    ]
    laws = [*config.families.values(), *config.training_families.values()]
    return with_code(
        "page",
        study=config.study,
        experiments=experiments,
        sweeps=[sweep.headline() for sweep in sweeps.values()],
        exhibits=[exhibit._asdict() | {"files": exhibit.files} for exhibit in exhibits],
        has_velocity_file=any(isinstance(law, FileFamily | Regions) for law in laws),
    )


def shown_config(config: Config) -> dict[str, Any]:
    """With the defaults, but for a model's own `training`: what that leaves out is inherited."""
    own = config.model_dump(mode="json", include={"models"}, exclude_unset=True)
    return config.model_dump(mode="json") | own


def _about(report: Report) -> str:
    dataset = report.data
    width, depth = dataset.extent
    facts = [
        f"{dataset.frequency:g} Hz",
        f"{width:,g} × {depth:,g} m",
        counted(len(dataset.sources), "source"),
        f"{dataset.receivers.count} receivers on a line"
        if dataset.receivers
        else "wavefields on {} × {} nodes".format(*dataset.wavefield_grid),
        *(["real part only"] if dataset.real_part else []),
        counted(len(report.seeds), "seed"),
    ]
    return " · ".join(facts)
