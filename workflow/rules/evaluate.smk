rule evaluate:
    """Score the models of one seed on one split or family, keeping each sample's errors."""
    input:
        dataset=DATASET,
        weights=lambda w: expand(rules.train.output.weights, **w, model=plan.scored(**w)),
    output:
        errors=EVALUATION + ".csv",
        examples=EVALUATION + ".npz",
    log:
        LOGS + "/evaluate/{dataset}/seed_{seed}/{part}.log",
    params:
        settings=tracked(plan.evaluate),
        arguments=untracked(device=plan.config.compute.device),
    threads: plan.config.compute.train_threads
    resources:
        mem_mb=2000,
        runtime="6h",
    shell:
        STAGE
