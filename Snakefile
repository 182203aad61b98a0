"""Wave speeds, solves, data sets, training, evaluation, tables and figures.

docs/workflow.md lists the targets and says what reruns when.
"""

import sys
from pathlib import Path

from snakemake.utils import min_version

from wavecast.config import ConfigError
from wavecast.config.files import check_files
from wavecast.workspace import warn_if_stale

min_version("9.27")

# This file's folder, or the one from `wavecast init` whose Snakefile includes it.
HOME = Path(workflow.basedir)
if workflow.is_main_process:
    warn_if_stale(HOME, rules=Path(str(workflow.current_basedir)))
try:
    check_files([HOME / "config/config.yaml"])
except ConfigError as error:
    sys.exit(str(error))


configfile: f"{HOME}/config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/execution.smk"
include: "workflow/rules/fields.smk"
include: "workflow/rules/solve.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/sweeps.smk"
include: "workflow/rules/downloads.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/costs.smk"
include: "workflow/rules/descriptions.smk"
include: "workflow/rules/surveys.smk"
include: "workflow/rules/landscapes.smk"
include: "workflow/rules/bounds.smk"
include: "workflow/rules/inversion.smk"
include: "workflow/rules/sweep_reports.smk"
include: "workflow/rules/page.smk"


rule all:
    default_target: True
    input:
        rules.errors.output,
        files_of(EXHIBITS),
        rules.page.output,
