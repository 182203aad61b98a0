"""What the study is made of: its models, families and data sets."""

from wavecast.planning import descriptions

EXHIBITS += [e for folder in reports for e in descriptions.descriptions_of(reports[folder], folder)]


rule architectures:
    """The networks' settings and counted parameters, beside the paper's."""
    output:
        files=in_formats("tables/{folder}table_2", TABLE_FORMATS),
    log:
        LOGS + "/report/{folder}table_2.log",
    params:
        settings=tracked(lambda folder: descriptions.architectures(reports[folder])),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule families:
    """The laws of the families on which an experiment is tested."""
    output:
        files=in_formats("tables/{folder}{listing}", TABLE_FORMATS),
    log:
        LOGS + "/report/{folder}{listing}.log",
    wildcard_constraints:
        listing=one_of(descriptions.LISTINGS),
    params:
        settings=tracked(lambda folder, listing: descriptions.families(reports[folder], listing)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule dataset_picture:
    """The first training samples."""
    input:
        dataset=lambda w: data_of(w.folder, "train"),
    output:
        files=in_formats("figures/{folder}dataset", FIGURE_FORMATS),
    log:
        LOGS + "/report/{folder}dataset.log",
    params:
        settings=tracked(lambda folder: descriptions.picture(reports[folder])),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
