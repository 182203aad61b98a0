"""Speeds recovered from surveys."""

from wavecast.planning import inversion

EXHIBITS += inversion.exhibits(plan.config)
SURVEYS = [f"survey_{sample}.npz" for sample in range(plan.config.inversion.samples)]


rule observations:
    """Noisy surveys of the first test speeds. `wavecast invert` reads these files too."""
    input:
        speeds=lambda w: SPEED_SHARD.format(**inversion.true_speeds(plan)),
    output:
        surveys=[f"{RESULTS}/inversion/{name}" for name in SURVEYS],
    log:
        LOGS + "/inversion/observations.log",
    params:
        settings=tracked(lambda: inversion.observations(plan)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule invert:
    """One method through one forward map, on every survey."""
    input:
        surveys=rules.observations.output.surveys,
        weights=lambda w: of_runs(
            rules.train.output.weights, inversion.surrogate_runs(plan.config, w.forward)
        ),
    output:
        estimates=[RESULTS + "/inversion/{method}/{forward}/" + name for name in SURVEYS],
    log:
        LOGS + "/inversion/{method}/{forward}.log",
    wildcard_constraints:
        method=one_of(inversion.METHOD_LABELS),
        forward=one_of(plan.config.inversion.forwards),
    params:
        settings=tracked(lambda **trial: inversion.invert(plan, **trial)),
        arguments=untracked(device=plan.config.compute.device),
    threads: plan.config.compute.train_threads
    resources:
        **LIMITS,
    shell:
        STAGE


rule inversions:
    """Truth, estimate, spread, misfit and time."""
    input:
        estimates=[
            path.format(method=method, forward=forward)
            for method, forward in inversion.trials(plan.config)
            for path in rules.invert.output.estimates
        ],
    output:
        tables=in_formats(inversion.TABLE, TABLE_FORMATS),
        figures=expand(
            in_formats(inversion.FIGURE, FIGURE_FORMATS), sample=inversion.drawn(plan.config)
        ),
    log:
        LOGS + "/report/inversion.log",
    params:
        settings=tracked(lambda: inversion.inversions(plan)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
