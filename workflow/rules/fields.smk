rule speeds:
    """Draw one shard of wave speeds. Data sets that differ only in their survey share it."""
    output:
        shard=directory(SPEED_SHARD),
    log:
        LOGS + "/speeds/{family}/{nz}x{nx}/{split}/{shard}.log",
    params:
        settings=tracked(lambda shard, **stream: for_shard(plan.speeds(**stream), shard)),
        arguments=untracked(),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=15,
    shell:
        STAGE
