"""The page that shows the whole study."""

from wavecast.planning.page import browser_settings, page_settings, shown_config


rule predictions:
    """Each model's best, median and worst sample of each test set, packed for the page."""
    input:
        datasets=[data_of(folder, part) for folder in reports for part in reports[folder].shown],
        samples=[
            file for each in reports.values() for file in scores(each, each.shown, each.seeds[:1])
        ],
        weights=[
            file
            for report in reports.values()
            for file in of_runs(rules.train.output.weights, report.timed)
        ],
    output:
        shown=RESULTS + "/evaluations/predictions.json",
    log:
        LOGS + "/report/predictions.log",
    params:
        settings=tracked(lambda: browser_settings(reports)),
        arguments=untracked(device=plan.config.compute.device),
    resources:
        **LIMITS,
    shell:
        STAGE


rule page:
    """report.html. A setting that changes a result reruns it, so the config itself is untracked."""
    input:
        files_of(EXHIBITS),
        **({"predictions": rules.predictions.output.shown} if reports else {}),
        errors=rules.errors.output.table,
    output:
        page=RESULTS + "/report.html",
    log:
        LOGS + "/report/page.log",
    params:
        settings=tracked(lambda: page_settings(plan.config, reports, sweep_reports, EXHIBITS)),
        arguments=untracked(config=shown_config(plan.config), folders=[DATA, RESULTS]),
    threads: 2
    resources:
        **LIMITS,
    shell:
        STAGE
