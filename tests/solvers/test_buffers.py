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


def guarded_zeros(shape, dtype):
    array = guarded(shape, dtype)
    array.fill(0)
    return array


def solve_small_jobs():
    import torch

    from wavecast import simd, solve
    from wavecast.solvers import correlation, factorisation, loads, substitution, sweeps

    def take(_, counts, dtype):
        return [guarded((simd.padded(count),), dtype) for count in counts]

    factorisation.Workspace.take = take
    loads.aligned_empty = sweeps.aligned_empty = substitution.aligned_empty = guarded
    loads.aligned_zeros = correlation.aligned_zeros = guarded_zeros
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
        job = {"spacing": 10, "frequency": rng.uniform(3, 40), "sources": sources, **options}
        assert np.isfinite(solve(speed, **job)).all()
        if order % 3 == 1:
            assert np.isfinite(solve(speed, **job, boundary="pml")).all()
        tensor = torch.tensor(speed, requires_grad=True)
        solve(tensor, **job).imag.sum().backward()
        assert tensor.grad.isfinite().all()


def test_no_kernel_strays_past_its_buffers():
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    solve_small_jobs()
