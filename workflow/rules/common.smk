"""The checked config, where files go, and the command that every rule runs."""

import json
import os
import re
import sys

from wavecast.config import ConfigError
from wavecast.config.values import NAME, SPLITS
from wavecast.datasets.shards import SHARD_NAME
from wavecast.models.guest_settings import ALLOWED
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.limits import Limits
from wavecast.planning.plan import for_shard
from wavecast.planning.study import announcement, checked_plan
from wavecast.planning.sweeps import SweepPlan

try:
    plan = checked_plan(config, workflow.config_settings, workflow.configfiles)
except ConfigError as error:
    sys.exit(str(error))
if workflow.is_main_process:
    print(announcement(plan, workflow.config_settings), file=sys.stderr)
# The user's own networks, whose code a job may import.
os.environ[ALLOWED] = " ".join(plan.guests())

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
    choices = [re.escape(name) for name in names]  # one of them may be empty
    return "|".join(choices) if choices else "(?!)"


def files_of(exhibits):
    return [f"{RESULTS}/{file}" for exhibit in exhibits for file in exhibit.files]


def of_runs(pattern, runs):
    return [pattern.format(**run._asdict()) for run in runs]


wildcard_constraints:
    dataset=one_of(plan.config.datasets),
    part=one_of([*plan.config.families, *SPLITS]),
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

# Every rule's resources, which go by its name. `turn` is for execution.smk.
limits = Limits(plan)
LIMITS = {"mem_mb": limits.mem_mb, "runtime": limits.runtime, "gpu": limits.gpu, "turn": 1}


def tracked(settings_of):
    """A parameter whose every change reruns the job.

    It is one key-sorted string, because Snakemake compares parameters as a set, by their repr.
    """
    return lambda wildcards: json.dumps(settings_of(**wildcards), sort_keys=True)


def untracked(**options):
    """A parameter with the job's named files and limits, and options that leave its result alone.

    An option may be a function of the wildcards. Snakemake does not compare a parameter that
    depends on `input`.
    """

    def arguments(wildcards, input, output, resources):
        own = {name: each(wildcards) if callable(each) else each for name, each in options.items()}
        if own.get("device") == "cuda" and not resources.get("gpu"):
            own["device"] = "auto"
        files = {"input": dict(input.items()), "output": dict(output.items())}
        given = {name: resources.get(name) for name in ("mem_mb", "runtime", "gpu")}
        return json.dumps(files | {"options": own, "limits": given})

    return arguments
