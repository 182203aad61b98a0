"""The files of solve and predict, filled by frequency. Each appears whole or not at all."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wavecast.cli.job import Job, say
from wavecast.cli.outputs import CONTENT, check_room
from wavecast.datasets.format import Coordinate
from wavecast.files import atomic_path

type Writer = Callable[[int, Mapping[str, NDArray[Any]]], None]

FORMAT_VERSION = 1
CHUNK_VALUES = 2**18
ABOUT = {
    "pressure": "pressure of a unit source, with time as exp(-iωt)",
    "solved": "the solver's pressure",
    "error": "|pressure - solved|",
    "estimate": "estimated relative L2 error over the domain",
}


def npy_file(out: Path, name: str) -> Path:
    return out if name == "pressure" else out.with_suffix(f".{name}.npy")


@contextmanager
def result_writer(
    out: Path | None, job: Job, dtypes: Mapping[str, DTypeLike], settings: Mapping[str, Any]
) -> Iterator[Writer]:
    """Give `write(index of a frequency, arrays by name)`. The names are among those of `ABOUT`."""
    if out is None:
        yield lambda index, arrays: None
        return
    fields = {name: np.dtype(dtype) for name, dtype in dtypes.items() if name != "estimate"}
    check_room(out, math.prod(job.shape) * sum(dtype.itemsize for dtype in fields.values()))
    axes = ("frequency", "source", *(("z", "x") if job.receivers is None else ("receiver",)))
    if out.suffix == ".zarr":
        with _zarr_writer(out, job, axes, dtypes, settings) as write:
            yield write
        print(f"Wrote {out}: {', '.join(dtypes)}; {job.shape} as ({', '.join(axes)}).")
        return
    kept = slice(len(job.frequencies) == 1, None)
    with _npy_writer(out, job.shape[kept], fields) as write:
        yield write
    for name, dtype in fields.items():
        layout = f"{job.shape[kept]} as ({', '.join(axes[kept])})"
        print(f"Wrote {npy_file(out, name)}: {name}, {dtype}, {layout}.")
    for name in ABOUT.keys() - fields.keys():
        if (old := npy_file(out, name)).exists():
            say(f"{old} is from an earlier run, and does not go with this {out}.")


@contextmanager
def _npy_writer(
    out: Path, shape: tuple[int, ...], dtypes: Mapping[str, np.dtype[Any]]
) -> Iterator[Writer]:
    # Not a memory map, which meets a full disk with a crash.
    with ExitStack() as paths, ExitStack() as opened:
        files = {}
        for name, dtype in dtypes.items():
            file = opened.enter_context(
                paths.enter_context(atomic_path(npy_file(out, name))).open("wb")
            )
            header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            files[name] = file, file.tell()

        def write(index: int, arrays: Mapping[str, NDArray[Any]]) -> None:
            for name, (file, start) in files.items():
                block = np.ascontiguousarray(arrays[name], dtypes[name])
                file.seek(start + index * block.nbytes)
                file.write(block.data)

        yield write


@contextmanager
def _zarr_writer(
    out: Path,
    job: Job,
    axes: tuple[str, ...],
    dtypes: Mapping[str, DTypeLike],
    settings: Mapping[str, Any],
) -> Iterator[Writer]:
    from wavecast.datasets.writing import encoding, new_group  # a .npy need not wait for zarr

    model = job.model
    settings = {**settings, "model": model.about | {"spacing": model.spacing}}
    attrs = {"content": CONTENT, "format_version": FORMAT_VERSION, "settings": settings}
    with new_group(out, attrs, _coordinates(job)) as group:

        def create(name: str, dtype: DTypeLike, dimensions: tuple[str, ...], **more: Any) -> Any:
            return group.create_array(name, dimension_names=dimensions, **encoding(dtype), **more)

        about = {"long_name": "wave speed", "units": "m/s"}
        speed = model.speed
        create("speed", speed.dtype, ("z", "x"), shape=speed.shape, attributes=about)[:] = speed
        stored = {}
        for name, dtype in dtypes.items():
            shape = job.shape[:2] if name == "estimate" else job.shape
            sources = min(shape[1], max(1, CHUNK_VALUES // math.prod(shape[2:])))
            layout = {"shape": shape, "chunks": (1, sources, *shape[2:])}
            about = {"long_name": ABOUT[name]}
            stored[name] = create(name, dtype, axes[: len(shape)], attributes=about, **layout)

        def write(index: int, arrays: Mapping[str, NDArray[Any]]) -> None:
            for name, array in stored.items():
                array[index] = arrays[name]

        yield write


def _coordinates(job: Job) -> dict[str, Coordinate]:
    metres = {"units": "m"}
    coordinates = {axis: Coordinate(nodes, metres) for axis, nodes in job.model.axes.items()}
    coordinates["frequency"] = Coordinate(job.frequencies, {"units": "Hz"})
    for kind, points in (("source", job.sources), ("receiver", job.receivers)):
        for axis, values in zip("xz", points.T, strict=True) if points is not None else ():
            coordinates[f"{kind}_{axis}"] = Coordinate(values, metres, kind)
    return coordinates
