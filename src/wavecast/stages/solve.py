"""Solve for one shard of wavefields, copying those that an earlier shard already holds."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.acquisition import receiver_axes, stored_geometry
from wavecast.datasets.format import SAMPLE, Coordinate, DamagedDataError, Variable
from wavecast.datasets.reading import Store
from wavecast.datasets.shards import overlapping_shards
from wavecast.datasets.writing import new_store
from wavecast.solvers import solve
from wavecast.stages.axes import metres, sample_axis, speed_axes

PRESSURE = Variable(
    ("source", "receiver_z", "receiver_x"),
    np.complex64,
    {"long_name": "pressure, for time dependence exp(-i omega t)", "units": "Pa"},
)


def run(settings: dict[str, Any], *, speeds: Path, shard: Path) -> None:
    began = time.perf_counter()
    samples, speed = range(*settings["samples"]), Store(speeds, settings["speeds"])["speed"]
    coordinates = _coordinates(settings["survey"], samples, speed.shape[1:])
    earlier = overlapping_shards(shard)
    donors = list(_donors(earlier, settings))
    solved = 0
    with new_store(shard, {"pressure": PRESSURE}, coordinates, settings) as writers:
        writer = writers["pressure"]
        for rows in writer.files():
            block = np.empty((len(samples[rows]), *writer.shape[1:]), PRESSURE.dtype)
            missing = ~_copy_known(block, samples[rows], donors)
            if missing.any():
                wavefields = _wavefields(speed[rows][missing], settings)
                block[missing] = wavefields.reshape(-1, *block.shape[1:])
            writer[rows] = block
            solved += int(missing.sum())
    for path, held in earlier.items():
        if samples.start <= held.start and held.stop <= samples.stop:
            # Moved first, so that a kill leaves no part of it under its name.
            with TemporaryDirectory(".partial", f".{shard.name}.", shard.parent) as discarded:
                path.rename(Path(discarded, path.name))
    seconds = time.perf_counter() - began
    print(f"{shard}: solved {solved}, reused {len(samples) - solved}, in {seconds:.1f} s")


def _coordinates(
    survey: dict[str, Any], samples: range, speed_shape: tuple[int, ...]
) -> dict[str, Coordinate]:
    source_x, source_z = np.transpose(survey["sources"])
    receiver_x, receiver_z = receiver_axes(survey)
    return {
        SAMPLE: sample_axis(samples),
        **speed_axes(speed_shape, survey["extent"]),
        "source": Coordinate(np.arange(len(source_x)), {}),
        "source_x": metres(source_x, "source"),
        "source_z": metres(source_z, "source"),
        "receiver_z": metres(receiver_z),
        "receiver_x": metres(receiver_x),
    }


def _wavefields(speed: NDArray[np.float32], settings: dict[str, Any]) -> NDArray[np.complex128]:
    survey = settings["survey"]
    job = stored_geometry(survey, speed.shape[1:]) | settings["solver"]
    unit_response: NDArray[np.complex128] = solve(speed, frequency=survey["frequency"], **job)
    return complex(*survey["amplitude"]) * unit_response


def _donors(paths: dict[Path, range], settings: dict[str, Any]) -> Iterator[Store]:
    """The shards that differ from this one only in which samples they hold."""
    for path in paths:
        try:
            store = Store(path)
        except ValueError:  # damaged, or of another format
            continue
        if store.settings | {"samples": None} == settings | {"samples": None}:
            yield store


def _copy_known(block: NDArray[Any], samples: range, donors: list[Store]) -> NDArray[np.bool_]:
    known = np.zeros(len(samples), bool)
    for donor in donors:
        if rows := donor.rows_of(samples):
            places = donor.samples[rows] - samples.start
            try:
                block[places] = donor["pressure"][rows]
                known[places] = True
            except DamagedDataError:
                print(f"{donor.path} is damaged, so its samples are solved again.")
    return known
