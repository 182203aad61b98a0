"""What a run does around its jobs: locks, orphans, unfinished work, memory, GPUs and groups.

Snakemake has no hook before it builds its graph, nor around a job, and a Snakefile has only one
`onstart`, which is left to users. So four of its methods are wrapped.
tests/workflow/test_faults.py and test_limits.py notice if a release changes them.
"""

from snakemake.scheduling.job_scheduler import JobScheduler

from wavecast.jobs import gpus, orphans, unfinished
from wavecast.machine import available_bytes
from wavecast.planning.limits import kind_of


resource_scopes:
    turn="local",


def before(owner, name):
    """A decorator: call the function, with the same arguments, before that method."""

    def wrap(function):
        method = getattr(owner, name)

        def both(*arguments, **options):
            function(*arguments, **options)
            return method(*arguments, **options)

        setattr(owner, name, both)

    return wrap


def outputs_of(job):
    return [str(file) for member in (job if job.is_group() else [job]) for file in member.output]


def on_cluster():
    """Also in a cluster job's own Snakemake, and in a dry run with a cluster's profile."""
    plans_one = workflow.dryrun and workflow.resource_settings.nodes
    return bool(workflow.non_local_exec or workflow.remote_exec or plans_one)


def fit_this_machine():
    given, device = workflow.global_resources, plan.config.compute.device
    if given.get("mem_mb").value is None:
        workflow.register_resource("mem_mb", int(available_bytes() / 1e6))
    found = [] if device == "cpu" else gpus.local_gpus()
    limits.has_gpus = bool(found) or device == "cuda"
    if found:
        if given.get("gpu").value is None:
            workflow.register_resource("gpu", len(found))
        gpus.share_out(found, given["gpu"].value)


def fit_the_cluster():
    # With one turn to go round, a group's jobs follow one another, and need no more than one does.
    workflow.register_resource("turn", 1)
    groups = {each: joint for each in workflow.rules if (joint := kind_of(each.name).group)}
    for each, joint in groups.items():
        each.group = joint.name
    settings = workflow.group_settings
    settings.group_components = {**dict(groups.values()), **settings.group_components}
    if workflow.remote_exec:
        limits.has_gpus = os.environ.get(gpus.ON_CLUSTER) == "True"
    elif not workflow.dryrun:
        if plan.config.compute.device == "auto" and workflow.executor_plugin.name == "slurm":
            limits.has_gpus = gpus.slurm_has_gpus()
        os.environ[gpus.ON_CLUSTER] = str(limits.has_gpus)


# Not in `onstart`: by then Snakemake has judged the files that another run's jobs are changing.
@before(workflow, "_build_dag")
def prepare():
    runs = workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun
    if runs:
        orphans.claim_directory()
        before(JobScheduler, "schedule")(watch_jobs)
    if workflow.is_main_process:
        workflow.dag.forcefiles.update(unfinished.marked())
    if on_cluster():
        fit_the_cluster()
    elif runs:
        orphans.tie_jobs_to_this_process()
        fit_this_machine()


def watch_jobs(scheduler):
    if scheduler.workflow is not workflow:  # a later run in this process
        return
    before(scheduler, "run")(lambda jobs, **_: [unfinished.mark(outputs_of(job)) for job in jobs])
    before(workflow.dag, "finish")(lambda job, **_: unfinished.unmark(outputs_of(job)))
    if workflow.executor_plugin.name == "slurm":
        orphans.note_slurm_jobs(scheduler._executor.run_uuid)
    # Under its default limit of 100 jobs a second, Snakemake 9.27 scans all ready jobs once a
    # second for each job that has ever ended, and soon fills a core. No option lifts the limit.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


onsuccess:
    orphans.forget_slurm_jobs()
