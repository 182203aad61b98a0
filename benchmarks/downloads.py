"""The CPU time and memory of reading files in the published layouts, at two sizes.

It writes each file, of 8.2 GB at most, in a temporary folder, and runs the workflow's jobs on it.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import yaml
from measuring import in_new_process
from scipy.io import savemat

from wavecast.config import parse_config
from wavecast.datasets.shards import shard_samples
from wavecast.planning.field_data import FieldData
from wavecast.planning.plan import for_shard

CONFIG = yaml.safe_load((Path(__file__).parents[1] / "config/config.yaml").read_text())


def values(*shape: int) -> np.ndarray:
    return np.resize(np.arange(1, 1000, dtype=np.float32), shape)


def pdebench(path: str, count: int) -> None:
    with h5py.File(path, "w") as file:
        tensor, block = file.create_dataset("tensor", (count, 201, 1024), "f4"), values(201, 1024)
        for sample in range(count):
            tensor[sample] = block


def flow(path: str, count: int, **options: object) -> None:
    with h5py.File(path, "w") as file:
        u = file.create_dataset("u", (50, 64, 64, count), "f4", **options)
        block = values(64, 64, count)
        for frame in range(50):
            u[frame] = block


def packed_flow(path: str, count: int) -> None:
    flow(path, count, chunks=(1, 1, 16, count), compression=1)


def smooth_burgers(path: str, count: int) -> None:
    savemat(path, dict.fromkeys("au", values(count, 8192).astype(float)), do_compression=True)


CASES = [
    ("burgers_1d_steps", "a.hdf5", pdebench, 10000),
    ("ns_2d_nu1e-3", "a.mat", flow, 5000),
    ("ns_2d_nu1e-3", "a.mat", packed_flow, 2000),
    ("burgers_1d_nu1e-1", "a.mat", smooth_burgers, 2048),
]


def planned(name: str, path: str, count: int) -> tuple[FieldData, float]:
    entry = {"file": path, "samples": {"train": count - 2, "validation": 1, "test": 1}}
    entries = CONFIG["field_datasets"] | {name: CONFIG["field_datasets"][name] | entry}
    config, start = parse_config(CONFIG | {"field_datasets": entries}), time.process_time()
    data = FieldData(config, name)
    data.pool()
    return data, time.process_time() - start


def job(data: FieldData, shard: str, path: str) -> tuple[float, float]:
    """Its CPU seconds and peak megabytes."""
    arguments = {"input": {}, "output": {"shard": f"{shard}.zarr"}, "options": {"file": path}}
    command = [sys.executable, "-m", "wavecast.stages", "file_solutions", "1"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, text=True)
    with process.stdin as pipe:
        print(*map(json.dumps, (for_shard(data.shard(), shard), arguments)), sep="\n", file=pipe)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    for name, path, write, most in CASES:
        for count in (most // 10, most):
            with TemporaryDirectory() as folder, chdir(folder):
                # In another process, because a job inherits this one's record of peak memory.
                in_new_process(write, path, count)
                (_, first), (data, later) = planned(name, path, count), planned(name, path, count)
                seconds, peaks = zip(*(job(data, s, path) for s in data.shards), strict=True)
                print(
                    f"{write.__name__}, {count} samples, {Path(path).stat().st_size / 1e9:.2f} GB: "
                    f"planned in {first:.2f} s, then {later:.3f} s; {len(seconds)} jobs, "
                    f"{sum(seconds):.1f} s, {max(peaks):.0f} MB of "
                    f"{data.file.megabytes(len(shard_samples(data.shards[0])))} declared",
                    flush=True,
                )


if __name__ == "__main__":
    main()
