from wavecast.planning.plan import SIZED_SPLIT


rule speeds:
    """Draw one shard of wave speeds. Data sets that differ only in their survey share it."""
    output:
        shard=directory(SPEED_SHARD),
    log:
        LOGS + "/speeds/{family}/{nz}x{nx}/{split}/{shard}.log",
    params:
        settings=tracked(lambda shard, **stream: for_shard(plan.speeds(**stream), shard)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


use rule speeds as geology with:
    wildcard_constraints:
        split=SIZED_SPLIT.format(stage="geology"),


# The settings hold a digest of the model, so that an edit reruns this and a new date does not.
use rule speeds as windows with:
    wildcard_constraints:
        split=SIZED_SPLIT.format(stage="windows"),
