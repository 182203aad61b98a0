"""A study's jobs, as Snakemake finds them, with their estimated costs."""

import io
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from snakemake.api import SnakemakeApi
from snakemake.cli import parse_config
from snakemake.exceptions import RuleException, WorkflowError
from snakemake.settings.enums import Quietness
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings

from wavecast.config.files import check_files
from wavecast.planning.estimates import Cost, Estimates
from wavecast.planning.plan import Plan
from wavecast.workspace import snakefile_for


class Job(NamedTuple):
    rule: str
    outputs: list[str]
    cost: Cost
    is_pending: bool


def forecast(presets: list[Path], changes: list[str]) -> str:
    """The arguments are those of snakemake's --configfile and --config."""
    plan, jobs = study_jobs(presets, changes)
    return "\n".join([*_table(jobs), "", *_notes(plan, jobs)])


def study_jobs(presets: list[Path], changes: list[str]) -> tuple[Plan, list[Job]]:
    """The default target's jobs in the current directory, in the order of the rules."""
    check_files(presets)
    with SnakemakeApi(OutputSettings(quiet={Quietness.ALL}, enable_file_logging=False)) as api:
        try:
            handle = api.workflow(
                ResourceSettings(cores=1),
                ConfigSettings(config=parse_config(changes), configfiles=presets),
                snakefile=snakefile_for(Path.cwd()),
            )
            # The API builds the graph only to run it or to print it, and does not hand it over.
            with redirect_stdout(io.StringIO()):
                handle.dag().printrulegraph()
        except (RuleException, WorkflowError) as error:
            raise ValueError(str(error)) from None
        workflow = handle._workflow
        estimates, order = Estimates(workflow.globals["plan"]), list(workflow.rules)
        return estimates.plan, [
            Job(
                job.rule.name,
                list(map(str, job.output)),
                Cost(0, 0) if job.is_norun else estimates.of(job.rule.name, **job.wildcards),
                workflow.dag.needrun(job),
            )
            for job in sorted(workflow.dag.jobs, key=lambda job: order.index(job.rule))
        ]


def _table(jobs: Sequence[Job]) -> Iterator[str]:
    rows: dict[str, list[Job]] = {}
    for job in jobs:
        rows.setdefault(job.rule, []).append(job)
    rows["total"] = list(jobs)
    if len(pending := [job for job in jobs if job.is_pending]) < len(jobs):
        rows["still to run"] = pending
    layout = f"{{:<{max(map(len, rows))}}} {{:>7}} {{:>14}} {{:>11}}"
    yield layout.format("stage", "jobs", "core-hours", "disk, GB")
    for name, own in rows.items():
        hours = _sum([job.cost.core_seconds for job in own], 3600)
        disk = _sum([job.cost.disk_bytes for job in own], 1e9)
        yield layout.format(name, f"{len(own):,}", hours, disk)


def _sum(amounts: list[float | None], unit: float) -> str:
    known = sum(filter(None, amounts)) / unit
    text = f"{known:,.{0 if known >= 100 else 1 if known >= 10 else 3}f}"
    return f"{text} + ?" if None in amounts else text


def _notes(plan: Plan, jobs: Sequence[Job]) -> Iterator[str]:
    longest = max(jobs, key=lambda job: job.cost.core_seconds or 0)
    yield (
        "Estimates for an AMD EPYC with one thread a job, and no GPU. The longest job, of rule "
        f"{longest.rule}, takes {timedelta(seconds=round(longest.cost.core_seconds or 0))}."
    )
    if stopping := sorted({job.rule for job in jobs} & {"trial", "invert"}):
        yield f"The hours of {' and '.join(stopping)} are upper limits: those jobs may stop early."
    if (threads := plan.config.compute.train_threads) > 1:
        yield (
            f"compute.train_threads is {threads}. Threads gain little, so training can hold cores "
            f"for up to {threads} times its hours."
        )
    if unknown := sum(None in job.cost for job in jobs):
        yield (
            f"? stands for the jobs that use a network of your own ({unknown:,}). Their cost is "
            "unknown, and the sums leave it out."
        )
