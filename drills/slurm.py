"""Run a preset on a real one-node Slurm, and compare its numbers with a local run's.

sudo python drills/slurm.py [--preset config/quick.yaml] [--local FOLDER] [--faults]

It needs root, and Debian's slurmctld, slurmd, slurm-client and munge. Slurm gets namespaces of its
own: it sees only loopback, changes nothing in /etc, and ends with the drill.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
from studies import REPOSITORY, Study, contents, require, require_same

PROGRAMS = ["unshare", "ip", "munged", "slurmctld", "slurmd", "sbatch"]
NAMESPACES = ["--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
SLURM_CONF = """\
ClusterName=drill
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
AuthInfo=socket={home}/munge.socket
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
# A job that passes its memory is killed, and every job stays listed.
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=2
MinJobAge=60000
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs={cores} RealMemory={megabytes} {gres}
PartitionName=main Nodes=ALL Default=YES
"""


def start_slurm(home: Path, cores: int, pretend_gpu: bool) -> None:
    for name in ("etc", "state", "spool"):
        (home / name).mkdir(parents=True)
    node = {"cores": cores, "megabytes": psutil.virtual_memory().total // 2**20}
    conf = SLURM_CONF.format(home=home, gres="Gres=gpu:1" * pretend_gpu, **node)
    (home / "etc/slurm.conf").write_text(conf)
    (home / "etc/gres.conf").write_text("Name=gpu File=/dev/zero\n" * pretend_gpu)
    files = {"key-file": "key", "socket": "munge.socket", "pid-file": "munge.pid"}
    files |= {"log-file": "munge.log", "seed-file": "munge.seed"}
    for command in (
        ["hostname", "localhost"],
        ["ip", "link", "set", "lo", "up"],
        # Name look-ups fail on a machine whose only address is 127.0.0.1.
        ["ip", "address", "add", "127.0.0.2/8", "dev", "lo"],
        # The plugin drops SLURM_CONF before it calls srun, so the usual place must do.
        ["mount", "--bind", home / "etc", "/etc/slurm"],
        ["mungekey", "--create", "--keyfile", home / "key"],
        ["munged", "--force", *(f"--{option}={home / name}" for option, name in files.items())],
        ["slurmctld"],
        ["slurmd"],
    ):
        subprocess.run(command, check=True)
    for _ in range(60):
        if subprocess.run(["sinfo", "-h", "-o", "%t"], capture_output=True).stdout == b"idle\n":
            return
        time.sleep(1)
    require(False, f"The node did not come up. See the logs in {home}.")


def pretend_cuda(folder: Path) -> None:
    """Have the workflow take torch for a CUDA build. The jobs still import the real one."""
    for name, text in [("torch-0.dist-info/METADATA", ""), ("torch/version.py", "cuda = '13'")]:
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    os.environ["PYTHONPATH"] = os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])


def slurm_jobs() -> pd.DataFrame:
    fields = {"job": "JobID", "of": "Comment", "state": "State"}
    fields |= {"limit": "TimeLimit", "given": "tres-alloc", "gpus": "tres-per-job"}
    layout = ",".join(f"{field}:|" for field in fields.values())
    lines = subprocess.check_output(
        ["squeue", "-h", "-t", "all", "-S", "i", "-O", layout], text=True
    )
    return pd.DataFrame([line.split("|")[:-1] for line in lines.splitlines()], columns=[*fields])


def running_training(process: subprocess.Popen[bytes], other_than: str = "") -> str:
    while True:
        require(process.poll() is None, "The run ended before a training was seen.")
        for job in slurm_jobs().itertuples():
            if job.of.startswith("rule_train") and job.state == "RUNNING" and job.job != other_than:
                return job.job
        time.sleep(1)


def run_with_faults(study: Study) -> None:
    """Kill Snakemake under a training. In the next run, cancel a training under Snakemake."""
    orphan = running_training(process := study.start())
    # Held still, so that it cannot finish before the next run looks for it.
    subprocess.run(["scontrol", "suspend", orphan], check=True)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    victim = running_training(process := study.start(), other_than=orphan)
    jobs = slurm_jobs().set_index("job")
    require(jobs.state[orphan] == "CANCELLED", f"Job {orphan} outlived its run into the next.")
    subprocess.run(["scancel", victim], check=True)
    study.finish(process)
    jobs = slurm_jobs().set_index("job")
    limits = jobs.limit[jobs.of == jobs.of[victim]][victim:].tolist()
    require(limits[1] != limits[0], f"The retry of job {victim} kept its limit: {limits}")
    print(f"The next run ended job {orphan}. Job {victim} was retried with {limits[1]}.")


def usage(folder: Path) -> pd.DataFrame:
    """For each rule, the most that a job used, and the largest share of its limits."""
    records = folder.glob(".snakemake/wavecast/times/*.json")
    jobs = pd.json_normalize([json.loads(file.read_text()) for file in records])
    jobs["of its memory"] = jobs["megabytes"] / jobs["limits.mem_mb"]
    jobs["of its time"] = jobs["seconds"] / 60 / jobs["limits.runtime"]
    columns = ["megabytes", "of its memory", "core_seconds", "of its time", "limits.gpu"]
    return jobs.groupby("stage")[columns].max().round(2)


def drill(options: argparse.Namespace, scratch: Path) -> None:
    preset = ["--configfile", str(options.preset.resolve())]
    if not (local := options.local):
        local = scratch / "local"
        Study(local, scratch / "local.txt", ["--cores", str(options.cores), *preset]).finish()
    start_slurm(scratch / "slurm", options.cores, options.pretend_gpu)
    if options.pretend_gpu:
        pretend_cuda(scratch / "cuda")
    arguments = ["--profile", str(REPOSITORY / "profiles/slurm"), *preset]
    arguments += ["--max-threads", str(options.cores), "--retries", "1"]
    arguments += ["--slurm-init-seconds-before-status-checks", "1"]
    arguments += ["--seconds-between-status-checks", "1"]
    study = Study(scratch / "cluster", scratch / "cluster.txt", arguments)
    print(f"Slurm is up. The run's output goes to {study.console}.")
    run_with_faults(study) if options.faults else study.finish()
    jobs = slurm_jobs()
    shown = jobs.assign(of=jobs.of.str.partition("_wildcards")[0]).drop(columns="job")
    print(shown.value_counts().sort_index().to_string(), usage(study.folder).to_string(), sep="\n")
    require(options.faults or all(jobs.state == "COMPLETED"), "A job needed a second attempt.")
    (name,) = (path.name for path in study.folder.glob("results/*"))
    own = {file: each for file, each in contents(local).items() if Path(file).parts[1] == name}
    require_same(study.folder, own)
    print("Passed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", type=Path, default=REPOSITORY / "config/quick.yaml")
    parser.add_argument("--local", type=Path, help="where the preset has already run locally")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--faults", action="store_true", help="kill Snakemake, then a job")
    parser.add_argument("--pretend-gpu", action="store_true", help="give Slurm a mock GPU")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        return drill(options, options.inside)
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    require(not missing and os.geteuid() == 0, f"This needs root, and these programs: {PROGRAMS}")
    has_results = not options.local or any(options.local.glob("results/*/tables"))
    require(has_results, f"{options.local} holds no results. Give the folder that has results/.")
    scratch = tempfile.mkdtemp(prefix="wavecast-slurm-")
    # A shell is the namespace's first process, because that one must reap the daemons' children.
    again = ["bash", "-c", '"$@"; exit', "drill", sys.executable, "-u", *sys.argv]
    if subprocess.run(["unshare", *NAMESPACES, *again, "--inside", scratch]).returncode:
        sys.exit(f"The runs' folders and output are in {scratch}.")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
