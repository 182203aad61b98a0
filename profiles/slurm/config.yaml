# snakemake --profile profiles/slurm
# Add slurm_partition and slurm_account to default-resources if your cluster needs them.
executor: slurm
jobs: 100
# The default, sacct, waits forever on a cluster without accounting.
slurm-status-command: squeue
latency-wait: 60
# A training that reaches its time limit resumes its checkpoint.
retries: 10
default-resources: {mem_mb: 1000, runtime: 10}
