rule timing:
    """Time the first seed's models and the solver, on one thread of an otherwise idle machine."""
    input:
        datasets=lambda w: [data_of(w.folder, part) for part in reports[w.folder].groups],
        weights=lambda w: of_runs(rules.train.output.weights, reports[w.folder].timed),
    output:
        timings=RESULTS + "/timings/{folder}timings.csv",
    log:
        LOGS + "/timing/{folder}timings.log",
    params:
        settings=tracked(lambda folder: reports[folder].timing()),
        arguments=untracked(),
    # Locally it holds every core, so that no other job runs beside it.
    threads: lambda w: 1 if on_cluster() else workflow.resource_settings.cores or 1
    resources:
        **LIMITS,
    shell:
        STAGE.replace("{threads}", "1")


rule costs:
    """Error against time a sample, and the predictions that repay each model."""
    input:
        timings=rules.timing.output.timings,
        samples=lambda w: scores(reports[w.folder], list(reports[w.folder].groups)),
        histories=lambda w: of_runs(rules.train.output.history, reports[w.folder].runs),
    output:
        tables=in_formats("tables/{folder}error_against_time", TABLE_FORMATS),
        figures=in_formats("figures/{folder}error_against_time", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}error_against_time.log",
    params:
        settings=tracked(lambda folder: reports[folder].costs()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
