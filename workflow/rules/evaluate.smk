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


rule best:
    """Copy the weights of a model's seed that is best on the validation split."""
    input:
        samples=lambda w: expand(
            rules.evaluate.output.errors,
            dataset=w.dataset,
            seed=plan.best(**w)["seeds"],
            part="validation",
        ),
        weights=lambda w: expand(rules.train.output.weights, **w, seed=plan.best(**w)["seeds"]),
    output:
        best=RESULTS + "/best/{dataset}/{model}/model.safetensors",
        seeds=RESULTS + "/best/{dataset}/{model}/seeds.csv",
    log:
        LOGS + "/best/{dataset}/{model}.log",
    params:
        settings=tracked(plan.best),
        arguments=untracked(),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        STAGE
