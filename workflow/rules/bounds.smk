"""The paper's theory, computed. `folder` is that of the experiment's tables."""

from wavecast.planning.bounds import BoundJobs

bound_jobs = {folder: BoundJobs(report) for folder, report in reports.items()}
EXHIBITS += [each for folder, jobs in bound_jobs.items() for each in jobs.exhibits(folder)]


def measurements(w):
    return {
        "runs": expand(rules.lipschitz.output.record, **w, seed=reports[w.folder].seeds),
        "distances": rules.distances.output.record.format(**w),
        "samples": scores(reports[w.folder], bound_jobs[w.folder].parts),
    }


rule lipschitz:
    """The constants of one seed's models, and their Lipschitz bounds from above and below."""
    input:
        training=lambda w: data_of(w.folder, "train"),
        weights=lambda w: of_runs(rules.train.output.weights, bound_jobs[w.folder].runs(w.seed)),
    output:
        record=RESULTS + "/bounds/{folder}seed_{seed}.json",
    log:
        LOGS + "/bounds/{folder}seed_{seed}.log",
    params:
        settings=tracked(lambda folder, seed: bound_jobs[folder].lipschitz(seed)),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule distances:
    """The Wasserstein-1 distance from the training law to each test set, and its floor."""
    input:
        training=lambda w: data_of(w.folder, "train"),
        tests=lambda w: [data_of(w.folder, part) for part in bound_jobs[w.folder].parts],
    output:
        record=RESULTS + "/bounds/{folder}distances.json",
    log:
        LOGS + "/bounds/{folder}distances.log",
    params:
        settings=tracked(lambda folder: bound_jobs[folder].distances()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule bounds:
    """The Lipschitz constants, the distances, and each model's error against distance."""
    input:
        unpack(measurements),
    output:
        lipschitz=in_formats("tables/{folder}lipschitz", TABLE_FORMATS),
        wasserstein=in_formats("tables/{folder}wasserstein", TABLE_FORMATS),
        figures=in_formats("figures/{folder}error_against_distance", FIGURE_FORMATS),
    log:
        LOGS + "/bounds/{folder}bounds.log",
    params:
        settings=tracked(lambda folder: bound_jobs[folder].bounds()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE


rule theorems:
    """The terms of Theorems 7.6, 8.4 and 8.5, for the models that they are about."""
    input:
        unpack(measurements),
    output:
        constants=in_formats("tables/{folder}lipschitz_constants", TABLE_FORMATS),
        risks=in_formats("tables/{folder}ood_bound", TABLE_FORMATS),
        depths=in_formats("tables/{folder}depth_factors", TABLE_FORMATS),
        figures=in_formats("figures/{folder}depth_factors", FIGURE_FORMATS),
    log:
        LOGS + "/bounds/{folder}theorems.log",
    params:
        settings=tracked(lambda folder: bound_jobs[folder].theorems()),
        arguments=untracked(),
    resources:
        **LIMITS,
    shell:
        STAGE
