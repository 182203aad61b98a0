"""Tables and figures. `folder` is empty for the first experiment that runs, else its name."""

from wavecast.planning.captions import exhibits_of
from wavecast.planning.exhibits import FORMATS
from wavecast.planning.reports import reports_of, study_errors
from wavecast.planning.sweep_reports import with_sweep_notes

reports = reports_of(plan)
TABLE_FORMATS, FIGURE_FORMATS = FORMATS["tables"], FORMATS["figures"]
EXHIBITS += [each for folder, report in reports.items() for each in exhibits_of(report, folder)]


wildcard_constraints:
    folder=f"(?:{one_of(reports)})",
    table=one_of({table for report in reports.values() for table in report.tables}),


def data_of(folder, part):
    return DATASET.format(dataset=reports[folder].dataset, part=part)


def scores(report, parts, seeds=None, suffix=".csv"):
    """An experiment's evaluations: each sample's errors, or with ".npz" the examples."""
    return [
        evaluation(report.scored_in, report.dataset, seed, part, suffix)
        for seed in seeds or report.seeds
        for part in parts
    ]


def in_formats(stem, formats):
    return [f"{RESULTS}/{stem}{suffix}" for suffix in formats]


rule errors:
    """One tidy table: a row for each trained model and test set."""
    input:
        samples=[evaluation(folder, *job) for folder in scoring for job in scoring[folder].evaluations]
        + selected("errors"),
    output:
        table=RESULTS + "/tables/errors.csv",
    log:
        LOGS + "/report/errors.log",
    params:
        settings=tracked(lambda: with_sweep_notes(study_errors(reports), sweeps)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule table:
    """One test set's table, or the summary `ood`, with the published values beside ours."""
    input:
        samples=lambda w: scores(reports[w.folder], reports[w.folder].tables[w.table]),
    output:
        files=in_formats("tables/{folder}{table}", TABLE_FORMATS),
    log:
        LOGS + "/report/{folder}{table}.log",
    params:
        settings=tracked(lambda folder, table: reports[folder].table(table)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule violins:
    """The spread of the samples' errors, in distribution or on every test set."""
    input:
        samples=lambda w: scores(reports[w.folder], reports[w.folder].views[w.view]),
    output:
        files=in_formats("figures/{folder}violins_{view,test|ood}", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}violins_{view}.log",
    params:
        settings=tracked(lambda folder, view: reports[folder].violins(view)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule curves:
    """Every run's losses against the epoch."""
    input:
        histories=lambda w: of_runs(rules.train.output.history, reports[w.folder].runs),
    output:
        files=in_formats("figures/{folder}training_curves", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}training_curves.log",
    params:
        settings=tracked(lambda folder: reports[folder].curves()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule wavefields:
    """A test set's first samples: speed, reference, and the first seed's predictions."""
    input:
        examples=lambda w: scores(reports[w.folder], [w.part], suffix=".npz")[0],
    output:
        files=in_formats("figures/{folder}wavefields_{part}", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}wavefields_{part}.log",
    params:
        settings=tracked(lambda folder, part: reports[folder].wavefields(part)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE.replace("{rule}", "wavefields")


use rule wavefields as imaginary_parts with:
    input:
        examples=lambda w: scores(reports[w.folder], reports[w.folder].shown, suffix=".npz")[0],
    output:
        files=in_formats("figures/{folder}imaginary_parts", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}imaginary_parts.log",
    params:
        settings=tracked(lambda folder: reports[folder].wavefields(reports[folder].shown[0], True)),
        arguments=untracked(),


rule estimates:
    """How well the models that estimate their own error do so."""
    input:
        samples=lambda w: scores(reports[w.folder], reports[w.folder].shown),
    output:
        tables=in_formats("tables/{folder}error_estimates", TABLE_FORMATS),
        figures=in_formats("figures/{folder}error_estimates", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}error_estimates.log",
    params:
        settings=tracked(lambda folder: reports[folder].estimates()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
