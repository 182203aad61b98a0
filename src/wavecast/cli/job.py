"""What solve and predict are asked for, and the loop over its frequencies."""

import inspect
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from wavecast import survey
from wavecast.cli.options import Ends, Range
from wavecast.solvers import solve
from wavecast.velocity.axes import LEAST_STEP
from wavecast.velocity.model import Pair, VelocityModel

if TYPE_CHECKING:
    from wavecast.training.tasks import WavefieldTask

type Array = NDArray[np.float64]

TICK_SECONDS = 0.5
SHALLOWEST = 0.005  # of a cell: the least depth that a source is taken to mean


@dataclass(frozen=True)
class Job:
    """Positions are rows of (x, z) in the model's coordinates. Making one checks them."""

    model: VelocityModel
    frequencies: Array
    sources: Array
    receivers: Array | None

    def __post_init__(self) -> None:
        survey.checked_positive(float(self.frequencies.min()), "frequency")
        self._refuse_likely_slips(**self._from_the_corner())

    @property
    def shape(self) -> tuple[int, ...]:
        """(frequencies, sources, nz, nx), or (frequencies, sources, receivers)."""
        read = self.model.speed.shape if self.receivers is None else (len(self.receivers),)
        return len(self.frequencies), len(self.sources), *read

    def solved(self, frequency: float, **options: Any) -> NDArray[np.complex128]:
        speed, spacing = self.model.speed, self.model.spacing
        return solve(
            speed, spacing=spacing, frequency=frequency, **self._from_the_corner(), **options
        )

    def announce(self, verb: str, how: str) -> None:
        low, high, count = self.frequencies.min(), self.frequencies.max(), len(self.frequencies)
        hertz = f"{low:g} Hz" if count == 1 else f"{count} frequencies, {low:g} to {high:g} Hz"
        sources = f"{len(self.sources):,} sources"
        if len(self.sources) == 1:
            sources = "a source at (x, z) = ({:g}, {:g}) m".format(*self.sources[0])
        surface = f"The free surface is at z = {self.model.origin[1]:g} m."
        say(f"{verb} {sources} at {hertz}, {how}. {surface}")

    @contextmanager
    def progress(self) -> Iterator[Iterator[tuple[int, float]]]:
        """Give each (index, frequency), under a bar.

        The highest comes first, since it is the one that may be refused as too large.
        """
        order, ended = np.argsort(-self.frequencies, kind="stable"), threading.Event()

        def steps() -> Iterator[tuple[int, float]]:
            for index in order.tolist():
                bar.set_description(f"{self.frequencies[index]:g} Hz")
                yield index, float(self.frequencies[index])
                bar.update(len(self.sources))

        def tick() -> None:
            # A frequency's sources are solved together, so meanwhile only the clock can move.
            while not ended.wait(TICK_SECONDS):
                bar.refresh()

        total = len(order) * len(self.sources)
        columns, rows = shutil.get_terminal_size()  # tqdm hides if a terminal reports no size
        with tqdm(total=total, unit=" wavefields", ncols=columns - 1, nrows=rows) as bar:
            clock = threading.Thread(target=tick if sys.stderr.isatty() else None, daemon=True)
            clock.start()
            try:
                yield steps()
            finally:
                ended.set()
                clock.join()

    def _refuse_likely_slips(self, sources: Array, receivers: Array | None) -> None:
        (dx, dz), (width, depth) = self.model.spacing, self.model.extent
        wavelength = self.model.speed.min() / self.frequencies.max()
        if max(dx, dz) < LEAST_STEP and max(width, depth) < wavelength:
            raise ValueError(
                f"The model is {width:g} m by {depth:g} m, under one wavelength of "
                f"{wavelength:.3g} m, so its spacing looks like km. Give --spacing in m."
            )
        if (shallowest := sources[:, 1].min()) < SHALLOWEST * dz:
            raise ValueError(
                f"A source is {shallowest:g} m deep, which looks like km. Give --source in m."
            )
        if receivers is not None and not receivers[:, 1].any():
            raise ValueError(
                "All the receivers lie on the free surface, where the pressure is zero. "
                f"Put them deeper, such as at z = {self.model.origin[1] + dz:g} m."
            )

    def _from_the_corner(self) -> dict[str, Any]:
        domain, receivers = (self.model.extent, self.model.origin), self.receivers
        if receivers is not None:
            receivers = survey.checked_positions(receivers, "receivers", *domain)
        return {"sources": survey.checked_sources(self.sources, *domain), "receivers": receivers}


def solver_settings(**given: Any) -> dict[str, Any]:
    """With `solve`'s own defaults for the rest."""
    usual = inspect.signature(solve).parameters
    return {name: usual[name].default for name in ("method", "tolerance", "boundary")} | given


def values_of(ranges: Sequence[Range]) -> Array:
    return np.concatenate(
        [first + step * np.arange(size) for first, step, size in ranges], dtype=float
    )


def points_of(positions: Sequence[tuple[Range, Range]]) -> Array:
    """Rows of (x, z). Where both are ranges, x runs fastest."""
    grids = (np.meshgrid(values_of([x]), values_of([z])) for x, z in positions)
    return np.concatenate([np.stack(grid, axis=-1).reshape(-1, 2) for grid in grids])


def window_of(
    model: VelocityModel, window: tuple[Ends, Ends], task: "WavefieldTask | None" = None
) -> VelocityModel:
    """For a trained `task` it is cut exactly, and an end left out gives the task's size."""

    def ends(axis: int) -> Pair:
        start, end = window[axis]
        usual = start + task.extent[axis] if task else model.extent[axis]
        return start, usual if end is None else end

    x, z = ends(0), ends(1)
    for (start, end), step in zip((x, z), model.spacing, strict=True):
        if 0 < end - start < step * (1 - survey.EDGE_SLACK):
            raise ValueError(
                f"The window {start:g}:{end:g} is narrower than one cell of {step:g} m, which "
                "looks like km. Give --window in m."
            )
    try:
        part = model.cut(x, z, task.speed_shape) if task else model.cropped(x, z)
    except ValueError as error:
        raise ValueError(f"{error} Correct --window, or check --spacing.") from None
    (left, top), (width, depth) = part.origin, part.extent
    is_view = np.may_share_memory(part.speed, model.speed)
    say(
        f"Window: x from {left:g} to {left + width:g} m, z from {top:g} to {top + depth:g} m, "
        f"{'' if is_view else 'interpolated onto '}{part.summary()}."
    )
    return part


def say(line: str) -> None:
    print(line, file=sys.stderr)
