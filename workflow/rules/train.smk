def training_memory(wildcards):
    samples = sum(plan.count(wildcards.dataset, part) for part in ("train", "validation"))
    return 3000 + samples * plan.example_bytes(wildcards.dataset) // 10**6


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
    threads: plan.config.compute.train_threads
    resources:
        mem_mb=training_memory,
        runtime="2d",
    shell:
        STAGE
