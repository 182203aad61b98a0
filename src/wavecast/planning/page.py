"""The settings of the page and of its browser of predictions."""

from typing import Any

from wavecast.config import Config
from wavecast.config.families import FileFamily
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.plan import Settings, with_code
from wavecast.planning.reports import SUMMARY, Report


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


def page_settings(config: Config, reports: dict[str, Report], exhibits: list[Exhibit]) -> Settings:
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
    return with_code(
        "page",
        study=config.study,
        experiments=experiments,
        exhibits=[exhibit._asdict() | {"files": exhibit.files} for exhibit in exhibits],
        has_velocity_file=any(isinstance(law, FileFamily) for law in config.families.values()),
    )


def shown_config(config: Config) -> dict[str, Any]:
    """With the defaults, but for a model's own `training`: what that leaves out is inherited."""
    own = config.model_dump(mode="json", include={"models"}, exclude_unset=True)
    return config.model_dump(mode="json") | own


def _about(report: Report) -> str:
    dataset = report.plan.config.datasets[report.dataset]
    width, depth = dataset.extent
    sources, seeds = len(dataset.sources), len(report.seeds)
    facts = [
        f"{dataset.frequency:g} Hz",
        f"{width:,g} × {depth:,g} m",
        f"{sources} source" + "s" * (sources != 1),
        f"{dataset.receivers.count} receivers on a line"
        if dataset.receivers
        else "wavefields on {} × {} nodes".format(*dataset.wavefield_grid),
        *(["real part only"] if dataset.real_part else []),
        f"{seeds} seed" + "s" * (seeds != 1),
    ]
    return " · ".join(facts)
