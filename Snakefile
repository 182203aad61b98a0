"""Wave speeds, solves, data sets, training, evaluation, tables and figures.

docs/workflow.md lists the targets and says what reruns when.
"""

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/fields.smk"
include: "workflow/rules/solve.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/sweeps.smk"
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
        [f"{RESULTS}/{file}" for exhibit in EXHIBITS for file in exhibit.files],
        rules.page.output,
