from wavecast.planning.landscapes import keeps_snapshots


def training_arguments(wildcards, input, output):
    # Snapshots change no weight, so asking for them, or no longer, trains nothing again.
    snapshots = keeps_snapshots(plan.config, **wildcards)
    arguments = untracked(device=plan.config.compute.device, snapshots=snapshots)
    return arguments(wildcards, input, output)


rule train:
    """Train one model from one seed. Its checkpoint and snapshots are undeclared, and so kept."""
    input:
        training=DATASET.replace("{part}", "train"),
        validation=DATASET.replace("{part}", "validation"),
    output:
        weights=RUN + "/model.safetensors",
        history=RUN + "/history.csv",
    log:
        LOGS + "/train/{dataset}/{model}/seed_{seed}.log",
    params:
        settings=tracked(plan.train),
        arguments=training_arguments,
    priority: lambda w: plan.priority(w.dataset, w.model)
    threads: plan.config.compute.train_threads
    resources:
        mem_mb=lambda w: training_megabytes(plan, w.dataset),
        runtime="2d",
    shell:
        STAGE
