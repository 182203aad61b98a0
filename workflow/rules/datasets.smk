rule assemble:
    """Join the shards of one split or family into a data set."""
    input:
        speeds=lambda w: expand(SPEED_SHARD, **plan.stream(**w), shard=plan.shards(**w)),
        wavefields=lambda w: expand(WAVEFIELD_SHARD, **w, shard=plan.shards(**w)),
    output:
        dataset=directory(DATASET),
    log:
        LOGS + "/assemble/{dataset}/{part}.log",
    params:
        settings=tracked(plan.assemble),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule data:
    """Make the data sets and train nothing."""
    input:
        [DATASET.format(dataset=dataset, part=part) for dataset, part in plan.parts()],
