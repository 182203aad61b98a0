# snakemake --profile profiles/slurm
# docs/cluster.md says how to name an account and partitions. profiles/default applies too.
executor: slurm
jobs: 100
# The default, sacct, waits forever on a cluster without accounting.
slurm-status-command: squeue
latency-wait: 60
# Each raises the job's limits. A training resumes its checkpoint.
retries: 10
# One job that cannot succeed should not idle a study of days.
keep-going: true
