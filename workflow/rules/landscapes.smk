"""Loss landscapes."""

from wavecast.planning import landscapes

EXHIBITS += landscapes.exhibits(plan.config)


rule landscape:
    """One run's loss on the plane of its path. If it lacks snapshots, a copy is trained for them."""
    input:
        training=rules.train.input.training,
        validation=rules.train.input.validation,
        start=rules.train.input.start,
        weights=rules.train.output.weights,
    output:
        losses=RUN + "/landscape.npz",
    log:
        LOGS + "/landscape/{dataset}/{model}/seed_{seed}.log",
    params:
        settings=tracked(lambda **run: landscapes.landscape(plan, **run)),
        arguments=untracked(device=plan.config.compute.device),
    # As for `train`, which a copy must repeat bit for bit.
    threads: plan.config.compute.train_threads
    resources:
        **LIMITS,
    shell:
        STAGE


rule landscape_figures:
    """The landscapes as contours and as surfaces, from their stored values."""
    input:
        losses=lambda w: of_runs(rules.landscape.output.losses, landscapes.drawn_runs(plan.config)),
    output:
        contours=in_formats(landscapes.CONTOURS, FIGURE_FORMATS),
        surfaces=in_formats(landscapes.SURFACES, FIGURE_FORMATS),
    log:
        LOGS + "/report/landscapes.log",
    params:
        settings=tracked(lambda: landscapes.landscape_figures(plan)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
