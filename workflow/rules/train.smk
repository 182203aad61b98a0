rule train:
    """Train one model from one seed. Its checkpoint is undeclared, so that Snakemake keeps it."""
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
        arguments=untracked(device=plan.config.compute.device),
    priority: lambda w: plan.priority(w.dataset, w.model)
    threads: plan.config.compute.train_threads
    resources:
        mem_mb=lambda w: training_megabytes(plan, w.dataset),
        runtime="2d",
    shell:
        STAGE
