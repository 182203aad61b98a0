"""The checked config, where files go, and the command that every rule runs."""

import json
import re
import sys

from filelock import FileLock, Timeout

from wavecast.config import ConfigError
from wavecast.config.presets import check_preset, overruled_notices
from wavecast.config.presets import refuse_repeated_keys, with_capped_epochs, with_preset_defaults
from wavecast.config.values import NAME
from wavecast.datasets.shards import SHARD_NAME
from wavecast.planning.checks import checked_config
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.plan import Plan, for_shard
from wavecast.planning.sizes import further_sizes, summary, training_megabytes
from wavecast.planning.sweeps import SweepPlan

preset = workflow.config_settings.overwrite_config
has_preset = bool(workflow.config_settings.configfiles)
try:
    refuse_repeated_keys(workflow.configfiles)
    selected = with_preset_defaults(preset, config) if has_preset else config
    plan = Plan(with_capped_epochs(preset, checked_config(selected)))
    if has_preset:
        check_preset(preset, plan.config)
except ConfigError as error:
    sys.exit(str(error))
if workflow.is_main_process:
    notices = [*further_sizes(plan), *overruled_notices(preset, plan.config)]
    print(summary(plan), *notices, sep="\n", file=sys.stderr)

sweeps = SweepPlan(plan.config)
DATA = f"data/{plan.config.study}"
RESULTS = f"results/{plan.config.study}"
LOGS = f"{RESULTS}/logs"

SPEED_SHARD = DATA + "/shards/speeds/{family}/{nz}x{nx}/{split}/{shard}.zarr"
WAVEFIELD_SHARD = DATA + "/shards/wavefields/{dataset}/{part}/{shard}.zarr"
DATASET = DATA + "/{dataset}/{part}.zarr"
RUN = RESULTS + "/runs/{dataset}/{model}/seed_{seed}"
EVALUATION = RESULTS + "/evaluations/{dataset}/seed_{seed}/{part}"

# Each file of rules adds its tables and figures. The report shows them, and `all` asks for them.
EXHIBITS = []


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def of_runs(pattern, runs):
    return [pattern.format(**run._asdict()) for run in runs]


wildcard_constraints:
    dataset=one_of(plan.config.datasets),
    part=one_of([*plan.config.families, "train", "validation", "test"]),
    model=one_of(plan.config.models),
    family=NAME,
    split="[a-z]+",
    shard=SHARD_NAME,
    seed=r"0|[1-9]\d*",
    nz=r"\d+",
    nx=r"\d+",


# A rule runs the module of its own name in wavecast.stages. The settings go through a pipe
# because a long list of shards would not fit in an argument.
STAGE = (
    "printf '%s\\n' {params.settings:q} {params.arguments:q}"
    " | {sys.executable:q} -u -m wavecast.stages {rule} {threads} 2>&1 | tee {log:q}"
)


def tracked(settings_of):
    """A parameter whose every change reruns the job.

    It is one key-sorted string, because Snakemake compares parameters as a set, by their repr.
    """
    return lambda wildcards: json.dumps(settings_of(**wildcards), sort_keys=True)


def untracked(**options):
    """A parameter with the job's named files, and options that leave its result as it is.

    Snakemake does not compare a parameter that depends on `input`.
    """
    return lambda wildcards, input, output: json.dumps(
        {"input": dict(input.items()), "output": dict(output.items()), "options": options}
    )


# The operating system frees this lock however the run ends.
RUN_LOCK = FileLock(".snakemake/wavecast/run.lock")


onstart:
    try:
        RUN_LOCK.acquire(blocking=False)
    except Timeout:
        sys.exit("Another run is using this directory. Wait for it to end, or stop it.")
    # Under its default limit of 100 jobs a second, Snakemake 9.27 scans all ready jobs once a
    # second for each job that has ever ended, and soon fills a core. No option lifts the limit.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
