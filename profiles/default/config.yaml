# Snakemake applies this profile unasked.
rerun-incomplete: true
show-failed-logs: true
# Snakemake's lock outlives a killed run. The workflow takes one that does not.
nolock: true
# The default solves an integer programme between jobs, which costs more than it saves here.
scheduler: greedy
