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
include: "workflow/rules/report.smk"
include: "workflow/rules/costs.smk"


rule all:
    default_target: True
    input:
        report_files(),
