"""Which GPUs a run has, and which of them each job gets. Nothing here imports torch."""

import os
import runpy
import subprocess
import sys
import time
from importlib.metadata import distribution
from itertools import cycle, islice

from wavecast.jobs import STATE
from wavecast.jobs.orphans import hold

VISIBLE = "CUDA_VISIBLE_DEVICES"
# The GPU behind each of a local run's places for a job.
PLACES = "WAVECAST_GPU_PLACES"
# A cluster's jobs read the workflow again, and must ask for what they were given.
ON_CLUSTER = "WAVECAST_CLUSTER_GPUS"


def local_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES would name them."""
    if not _torch_has_cuda():
        return []
    code = "import torch; print(torch.cuda.device_count())"
    count = int(subprocess.check_output([sys.executable, "-c", code], text=True).split()[-1])
    allowed = os.environ[VISIBLE].split(",") if VISIBLE in os.environ else range(count)
    return [str(name).strip() for name in allowed[:count]]


def slurm_has_gpus() -> bool:
    if "gpu" not in subprocess.check_output(["sinfo", "-h", "-o", "%G"], text=True):
        return False
    if not _torch_has_cuda():
        print("This torch was built without CUDA, so no job asks for a GPU.", file=sys.stderr)
    return _torch_has_cuda()


def share_out(gpus: list[str], places: int) -> None:
    """Let this process's jobs take so many places, spread evenly over the GPUs."""
    os.environ[PLACES] = ",".join(islice(cycle(gpus), places))


def take_place(wanted: bool) -> None:
    """Show this job one GPU that has a free place, or none. On a cluster Slurm does that."""
    if PLACES not in os.environ:
        return
    os.environ[VISIBLE] = ""
    # Snakemake starts no more jobs than there are places, so this waits only for a dying one.
    while wanted:
        for place, gpu in enumerate(os.environ[PLACES].split(",")):
            if hold(STATE / f"gpu_{place}.lock"):
                os.environ[VISIBLE] = gpu
                print(f"On GPU {gpu}.")
                return
        time.sleep(0.25)


def _torch_has_cuda() -> bool:
    build = runpy.run_path(str(distribution("torch").locate_file("torch/version.py")))
    return bool(build["cuda"] or build["hip"])
