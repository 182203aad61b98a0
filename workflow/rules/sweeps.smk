"""Sweeps: data sets of fields, a trial for each learning rate, and the choice among them."""

FIELD_SHARD = DATA + "/shards/fields/{fields}/{shard}.zarr"
POOL = DATA + "/{fields}/pool.zarr"
TRIAL = RESULTS + "/runs/{fields}/{model}/depth_{depth}/rate_{rate}/seed_{seed}"
SELECTION = RESULTS + "/evaluations/{fields}/seed_{seed}"


wildcard_constraints:
    fields=one_of(plan.config.field_datasets),
    depth=r"[1-9]\d*",
    rate=r"\d[\d.e+-]*",


def selected(output, datasets=sweeps.datasets, seeds=sweeps.seeds):
    """One output of `selection`, for these data sets and seeds."""
    return expand(rules.selection.output[output], fields=datasets, seed=seeds)


rule solutions:
    """Solve an equation for one shard of samples."""
    output:
        shard=directory(FIELD_SHARD),
    log:
        LOGS + "/solutions/{fields}/{shard}.log",
    params:
        settings=tracked(lambda fields, shard: for_shard(sweeps.data(fields).shard(), shard)),
        arguments=untracked(device=plan.config.compute.device),
    resources:
        **LIMITS,
    shell:
        STAGE


rule pool:
    """Join a data set's shards. Each seed splits the pool in its own way."""
    input:
        shards=lambda w: expand(FIELD_SHARD, **w, shard=sweeps.data(w.fields).shards),
    output:
        pool=directory(POOL),
    log:
        LOGS + "/pool/{fields}.log",
    params:
        settings=tracked(lambda fields: sweeps.data(fields).pool()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule trial:
    """Train one model at one depth and learning rate. Its checkpoint is undeclared, and so kept."""
    input:
        pool=POOL,
    output:
        weights=TRIAL + "/model.safetensors",
        history=TRIAL + "/history.csv",
    log:
        LOGS + "/trial/{fields}/{model}/depth_{depth}/rate_{rate}/seed_{seed}.log",
    params:
        settings=tracked(sweeps.trial),
        arguments=untracked(device=plan.config.compute.device),
    threads: plan.config.compute.train_threads
    resources:
        **LIMITS,
    shell:
        STAGE


rule selection:
    """Choose the learning rates on a split's validation data, and score only the chosen trials."""
    input:
        pool=POOL,
        weights=lambda w: of_runs(rules.trial.output.weights, sweeps.trials(**w)),
    output:
        rates=SELECTION + "/learning_rates.csv",
        errors=SELECTION + "/errors.csv",
        rollouts=SELECTION + "/rollouts.csv",
        examples=SELECTION + "/examples.npz",
    log:
        LOGS + "/selection/{fields}/seed_{seed}.log",
    params:
        settings=tracked(sweeps.selection),
        arguments=untracked(device=plan.config.compute.device),
    threads: plan.config.compute.train_threads
    resources:
        **LIMITS,
    shell:
        STAGE
