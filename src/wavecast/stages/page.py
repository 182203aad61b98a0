"""Write report.html."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.csv_files import read_csv
from wavecast.report.labels import SETUP_COLUMNS, entries
from wavecast.report.page.headline import Headline, headline
from wavecast.report.page.provenance import settings_text, time_table, versions
from wavecast.report.page.rendering import write_page
from wavecast.report.page.sections import sections
from wavecast.report.published import CREDIT
from wavecast.report.sweeps import published
from wavecast.report.sweeps.headline import sweep_headline
from wavecast.report.sweeps.scope import Scope
from wavecast.report.tables import summary_values
from wavecast.stages.job_times import job_times


def run(
    settings: dict[str, Any],
    *,
    errors: Path,
    page: Path,
    config: dict[str, Any],
    folders: list[str],
    predictions: Path | None = None,
) -> None:
    """A study of sweeps alone has no predictions to browse."""
    experiments, table = settings["experiments"], read_csv(errors)
    names, threads = [each["name"] for each in experiments], int(os.environ["OMP_NUM_THREADS"])
    write_page(
        page,
        study=settings["study"],
        credit=CREDIT,
        made=datetime.now(UTC),
        experiments=[each | {"headline": _headline(table, each)} for each in experiments],
        sweep_credit=published.CREDIT,
        sweeps=[
            each | {"headline": sweep_headline(table, Scope(**each["scope"]))}
            for each in settings["sweeps"]
        ],
        sections=sections(settings["exhibits"], page.parent, names, threads),
        browser=json.loads(predictions.read_text()) if predictions else None,
        has_velocity_file=settings["has_velocity_file"],
        times=time_table(
            [_with_all_epochs(job) for job in job_times(folders) if job["stage"] != "page"]
        ),
        versions=versions(),
        settings=settings_text(config),
    )
    print(f"The report is {page} ({page.stat().st_size / 1e6:.1f} MB).")


def _with_all_epochs(job: dict[str, Any]) -> dict[str, Any]:
    """A training job may have resumed a checkpoint, whose epochs only the history has timed."""
    history = Path(job["output"]).with_name("history.csv")
    if job["stage"] not in ("train", "trial") or not history.exists():
        return job
    epochs = pd.read_csv(history)
    return job | {key: max(job[key], epochs[key].sum()) for key in ("seconds", "core_seconds")}


def _headline(errors: pd.DataFrame, experiment: dict[str, Any]) -> Headline:
    summary = experiment["summary"]
    own = errors[
        (errors["dataset"] == experiment["dataset"])
        & entries(errors).isin(summary["models"])
        & errors["seed"].isin(experiment["seeds"])
        & errors["test_set"].isin(experiment["test_sets"])
    ].drop_duplicates([*SETUP_COLUMNS, "seed", "test_set"])
    values = summary_values(own, compare=summary["compare"], activations=summary["activations"])
    return headline(values, summary["note"])
