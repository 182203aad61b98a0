"""What experiments on surveys get in place of the wavefield panels."""

from wavecast.planning.surveys import figure_settings, survey_exhibits, table_settings

EXHIBITS += [each for folder, report in reports.items() for each in survey_exhibits(report, folder)]


rule survey_figure:
    """A test set's first surveys: speed, reference, and the first seed's predictions."""
    input:
        examples=lambda w: scores(reports[w.folder], [w.part], suffix=".npz")[0],
    output:
        files=in_formats("figures/{folder}surveys_{part}", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}surveys_{part}.log",
    params:
        settings=tracked(lambda folder, part: figure_settings(reports[folder], part)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule survey_table:
    """Each model's error at far offsets, and at sources between the trained ones."""
    input:
        dataset=lambda w: data_of(w.folder, reports[w.folder].shown[0]),
        samples=lambda w: scores(reports[w.folder], reports[w.folder].shown[:1]),
        weights=lambda w: of_runs(rules.train.output.weights, reports[w.folder].runs),
    output:
        files=in_formats("tables/{folder}surveys", TABLE_FORMATS),
    log:
        LOGS + "/report/{folder}surveys.log",
    params:
        settings=tracked(lambda folder: table_settings(reports[folder])),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
