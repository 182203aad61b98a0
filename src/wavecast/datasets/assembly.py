"""Join shards into one data set, a few files' worth of memory at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dask
import numpy as np

from wavecast.datasets.format import SAMPLE, Coordinate
from wavecast.datasets.reading import Store
from wavecast.datasets.writing import new_store


def assemble(path: Path, columns: Sequence[Sequence[Store]], settings: Mapping[str, Any]) -> None:
    """Write one data set from columns of shards.

    A column's shards hold the same variables for consecutive samples. The columns hold different
    variables for the same samples. Where their coordinates differ, the last column's are kept.
    """
    samples = range(columns[0][0].samples[0], columns[0][-1].samples[-1] + 1)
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
    coordinates[SAMPLE] = coordinates[SAMPLE]._replace(values=np.array(samples))

    def copy_file(name: str, rows: slice) -> None:
        held = ((shard, shard.rows_of(samples[rows])) for shard in shards_of[name])
        writers[name][rows] = np.concatenate([shard[name][own] for shard, own in held if own])

    with new_store(path, variables, coordinates, settings) as writers:
        # A task reads and writes one whole file and returns nothing. So no two threads share a
        # file, and memory is bounded whatever order dask chooses.
        tasks = [
            dask.delayed(copy_file)(name, rows)
            for name, writer in writers.items()
            for rows in writer.files()
        ]
        dask.compute(*tasks, scheduler="threads")
