"""The kernels check no bounds. Here each buffer ends at a page that must not be touched."""

import ctypes
import mmap
import subprocess
import sys

import numpy as np


def guarded(shape, dtype):
    """Full of NaN, so that using an entry before writing it shows too."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    usable, guard = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE, 64 * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, usable + guard), np.uint8)
    memory[:usable] = 255
    end = ctypes.c_void_p(memory.ctypes.data + usable)
    assert ctypes.CDLL(None).mprotect(end, ctypes.c_size_t(guard), 0) == 0
    return memory[usable - size : usable].view(dtype).reshape(shape)


def solve_small_jobs():
    from wavecast import simd, solve
    from wavecast.solvers import factorisation, loads, substitution, sweeps

    def take(_, counts, dtype):
        return [guarded((simd.padded(count),), dtype) for count in counts]

    factorisation.Workspace.take = take
    loads.aligned_empty = sweeps.aligned_empty = substitution.aligned_empty = guarded
    rng = np.random.default_rng(0)
    for order in [*range(1, 11)] * 6:
        shape = rng.integers(2, 20, 2)
        extent, size = 10 * (shape[::-1] - 1), rng.uniform(20, 200)
        options = [
            {"tolerance": 10 ** rng.uniform(-5, -1)},
            {"method": "hdg", "order": order, "mesh_size": size},
            {"method": "fd", "mesh_size": size / 7},
        ][rng.integers(3)]
        sources = rng.uniform(0.01, 1, (rng.choice([1, 5, 17]), 2)) * extent
        speed = rng.uniform(2000, 2500, shape)
        field = solve(speed, spacing=10, frequency=rng.uniform(3, 40), sources=sources, **options)
        assert np.isfinite(field).all()


def test_no_kernel_strays_past_its_buffers():
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    solve_small_jobs()
