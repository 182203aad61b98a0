"""The velocity files that a config names, read before any job."""

from typing import TYPE_CHECKING

from wavecast.config.families import FileFamily

if TYPE_CHECKING:
    from wavecast.velocity.windows import Windows


def windows_of(family: FileFamily, extent: tuple[float, float], *, quiet: bool) -> "Windows":
    # Here, so that a study without a file does not wait for xarray.
    from wavecast.velocity import read_velocity
    from wavecast.velocity.windows import Windows

    model = read_velocity(family.file, **family.reading(), quiet=quiet)
    return Windows(model, extent, **family.cutting())
