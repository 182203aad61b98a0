"""Join shards into one data set, a few files' worth of memory at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dask
import numpy as np

from wavecast.datasets.format import SAMPLE, Coordinate
from wavecast.datasets.reading import Store
from wavecast.datasets.writing import SampleWriter, new_store


def assemble(path: Path, columns: Sequence[Sequence[Store]], settings: Mapping[str, Any]) -> None:
    """Write one data set from columns of shards.

    A column's shards hold the same variables for consecutive samples. The columns hold different
    variables for the same samples. Where their coordinates differ, the last column's are kept.
    """
    samples = np.arange(columns[0][0].samples[0], columns[0][-1].samples[-1] + 1)
    variables, shards_of = {}, {}
    coordinates: dict[str, Coordinate] = {}
    for shards in columns:
        if not np.array_equal(np.concatenate([shard.samples for shard in shards]), samples):
            raise ValueError(
                f"The shards from {shards[0].path} to {shards[-1].path} must hold each of the "
                f"samples {samples[0]}-{samples[-1]} once, in order."
            )
        coordinates |= shards[0].coordinates
        for name, array in shards[0].items():
            variables[name], shards_of[name] = array.variable, shards
    coordinates[SAMPLE] = coordinates[SAMPLE]._replace(values=samples)

    def copy_file(name: str, start: int) -> None:
        _copy(shards_of[name], name, writers[name], start, first_sample=samples[0])

    with new_store(path, variables, coordinates, settings) as writers:
        # A task reads and writes one whole file and returns nothing. So no two threads share a
        # file, and memory is bounded whatever order dask chooses.
        tasks = [
            dask.delayed(copy_file)(name, start)
            for name, writer in writers.items()
            for start in range(0, len(samples), writer.samples_per_file)
        ]
        dask.compute(*tasks, scheduler="threads")


def _copy(
    shards: Sequence[Store], name: str, writer: SampleWriter, start: int, first_sample: int
) -> None:
    stop = start + writer.samples_per_file
    wanted = range(first_sample + start, first_sample + stop)
    pieces = [shard[name][rows] for shard in shards if (rows := shard.rows_of(wanted))]
    writer[start:stop] = np.concatenate(pieces)
