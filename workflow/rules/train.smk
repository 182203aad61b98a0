from wavecast.planning.landscapes import keeps_snapshots


rule train:
    """Train one model from one seed. Its checkpoint and snapshots are undeclared, and so kept."""
    input:
        training=DATASET.replace("{part}", "train"),
        validation=DATASET.replace("{part}", "validation"),
        start=lambda w: of_runs(RUN + "/model.safetensors", plan.parents(**w)),
    output:
        weights=RUN + "/model.safetensors",
        history=RUN + "/history.csv",
    log:
        LOGS + "/train/{dataset}/{model}/seed_{seed}.log",
    params:
        settings=tracked(plan.train),
        # Snapshots change no weight, so asking for them, or no longer, trains nothing again.
        arguments=untracked(
            device=plan.config.compute.device,
            snapshots=lambda w: keeps_snapshots(plan.config, **w),
        ),
    priority: lambda w: plan.priority(w.dataset, w.model)
    threads: plan.config.compute.train_threads
    resources:
        **LIMITS,
    shell:
        STAGE
