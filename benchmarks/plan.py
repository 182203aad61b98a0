"""Set the estimates of `wavecast plan` beside the times that a run's finished jobs recorded.

python benchmarks/plan.py FOLDER [CONFIG ...]    # FOLDER is the directory of the run
"""

import json
import sys
from pathlib import Path

import pandas as pd

from wavecast.planning.forecast import study_jobs
from wavecast.stages.job_times import RECORDS

folder, *presets = map(Path, sys.argv[1:])
records = (json.loads(file.read_text()) for file in (folder / RECORDS).glob("*.json"))
measured = {record["output"]: record["core_seconds"] for record in records}
seconds = pd.DataFrame(
    {"stage": job.rule, "jobs": 1, "estimated": job.cost.core_seconds, "measured": measured[output]}
    for job in study_jobs(presets, [])[1]
    for output in job.outputs
    if output in measured
)
table = seconds.groupby("stage", sort=False).sum()
table.loc["total"] = table.sum()
print(table.assign(ratio=table["estimated"] / table["measured"]).round(2).to_string())
