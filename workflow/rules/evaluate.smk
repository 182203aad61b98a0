from wavecast.planning.scoring import scoring_plans, validating_folder

scoring = scoring_plans(plan.config)


def evaluation(folder, dataset, seed, part, suffix=".csv"):
    return EVALUATION.format(dataset=dataset, seed=seed, part=folder + part) + suffix


def scored_weights(folder, dataset, seed, part):
    models = scoring[folder].scored(dataset, seed, part)
    return expand(rules.train.output.weights, dataset=dataset, seed=seed, model=models)


def best_settings(dataset, model):
    return scoring[validating_folder(scoring, dataset, model)].best(dataset, model)


rule evaluate:
    """Score the models of one seed on one split or family, keeping each sample's errors."""
    input:
        dataset=DATASET,
        weights=lambda w: scored_weights("", **w),
    output:
        errors=EVALUATION + ".csv",
        examples=EVALUATION + ".npz",
    log:
        LOGS + "/evaluate/{dataset}/seed_{seed}/{part}.log",
    params:
        settings=tracked(scoring[""].evaluate),
        arguments=untracked(device=plan.config.compute.device),
    threads: plan.config.compute.train_threads
    resources:
        **LIMITS,
    shell:
        STAGE.replace("{rule}", "evaluate")


use rule evaluate as evaluate_apart with:
    input:
        dataset=DATASET,
        weights=lambda w: scored_weights(**w),
    output:
        errors=EVALUATION.replace("{part}", "{folder}{part}.csv"),
        examples=EVALUATION.replace("{part}", "{folder}{part}.npz"),
    log:
        LOGS + "/evaluate/{dataset}/seed_{seed}/{folder}{part}.log",
    wildcard_constraints:
        folder=f"{NAME}/",
    params:
        settings=tracked(lambda folder, **job: scoring[folder].evaluate(**job)),
        arguments=untracked(device=plan.config.compute.device),


rule best:
    """Copy the weights of a model's seed that is best on the validation split."""
    input:
        samples=lambda w: [
            evaluation(validating_folder(scoring, **w), w.dataset, seed, "validation")
            for seed in best_settings(**w)["seeds"]
        ],
        weights=lambda w: expand(rules.train.output.weights, **w, seed=best_settings(**w)["seeds"]),
    output:
        best=RESULTS + "/best/{dataset}/{model}/model.safetensors",
        seeds=RESULTS + "/best/{dataset}/{model}/seeds.csv",
    log:
        LOGS + "/best/{dataset}/{model}.log",
    params:
        settings=tracked(best_settings),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
