rule solve:
    """Solve the Helmholtz equation for one shard of wave speeds."""
    input:
        speeds=lambda w: SPEED_SHARD.format(**plan.stream(w.dataset, w.part), shard=w.shard),
    output:
        shard=directory(WAVEFIELD_SHARD),
    log:
        LOGS + "/solve/{dataset}/{part}/{shard}.log",
    params:
        settings=tracked(lambda shard, **part: for_shard(plan.solve(**part), shard)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
