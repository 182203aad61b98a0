"""The sweeps' tables and figures."""

from wavecast.planning import sweep_reports as sweep_files
from wavecast.planning.sweep_captions import sweep_exhibits

sweep_reports = {name: sweep_files.SweepReport(sweeps, name) for name in sweeps.sweeps}
SWEEP_EXHIBITS = [each for report in sweep_reports.values() for each in sweep_exhibits(report)]
EXHIBITS += SWEEP_EXHIBITS


rule sweep_tables:
    """A sweep's errors beside the published ones, and its learning rates."""
    input:
        errors=lambda w: selected("errors", sweeps.sweeps[w.sweep].datasets),
        rates=lambda w: selected("rates", sweeps.sweeps[w.sweep].datasets),
    output:
        table=in_formats(sweep_files.TABLE, TABLE_FORMATS),
        rate_table=in_formats(sweep_files.RATE_TABLE, TABLE_FORMATS),
    log:
        LOGS + "/report/sweeps/tables/{sweep}.log",
    wildcard_constraints:
        sweep=one_of(sweep_reports),
    params:
        settings=tracked(lambda sweep: sweep_reports[sweep].tables()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


# One job draws all of a sweep's figures. Outputs cannot vary with a wildcard, so each has its rule.
for drawn in (each for each in sweep_reports.values() if each.sweep.figures):

    rule:
        name:
            f"sweep_figures_{drawn.name}"
        input:
            errors=selected("errors", drawn.sweep.datasets),
            rollouts=selected("rollouts", drawn.sweep.datasets),
            rates=selected("rates", drawn.sweep.datasets, sweeps.seeds[:1]),
            examples=selected("examples", drawn.sweep.datasets, sweeps.seeds[:1]),
            weights=of_runs(rules.trial.output.weights, drawn.weighed()),
        output:
            files=[
                file
                for figure in drawn.sweep.figures
                for file in in_formats(
                    sweep_files.FIGURE.format(sweep=drawn.name, figure=figure), FIGURE_FORMATS
                )
            ],
        log:
            f"{LOGS}/report/sweeps/figures/{drawn.name}.log",
        params:
            settings=tracked(drawn.figures),
            arguments=untracked(),
        resources:
            **LIMITS,
        shell:
            STAGE.replace("{rule}", "sweep_figures")


rule sweeps:
    """All that the running sweeps make, and nothing of the Helmholtz experiments."""
    input:
        files_of(SWEEP_EXHIBITS),
        [] if reports else f"{RESULTS}/report.html",
