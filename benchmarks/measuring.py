"""The benchmarks' clock and their gauge of memory."""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    """Its result, and its CPU seconds."""
    began = time.process_time()
    return work(), time.process_time() - began


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    began = clock()
    work()
    return clock() - began


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def in_new_process[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """A peak of memory never falls, and a child starts from its parent's: keep the caller small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
