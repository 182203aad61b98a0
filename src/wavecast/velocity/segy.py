"""SEG-Y, a trace a position along x."""

from pathlib import Path
from typing import Any

import numpy as np
import segyio

from wavecast.velocity.formats import (
    SEGY_FORMAT_CODE,
    SEGY_HEADER_BYTES,
    SEGY_SAMPLE_BYTES,
    first_bytes,
    segy_byte_order,
)
from wavecast.velocity.stored import Stored


def read_segy(path: Path) -> Stored:
    head = first_bytes(path, SEGY_HEADER_BYTES + 1)
    if len(head) <= SEGY_HEADER_BYTES:
        raise ValueError(f"it is truncated: SEG-Y's headers alone take {SEGY_HEADER_BYTES} bytes.")
    order: Any = segy_byte_order(head)
    if order is None:
        raise ValueError(
            "it is not SEG-Y: its header has no known sample format. For raw binary, give `shape`."
        )
    try:
        with segyio.open(path, ignore_geometry=True, endian=order) as file:
            _refuse_volume(file)
            traces, interval = file.trace.raw[:], file.bin[segyio.BinField.Interval]
            encoding, stated = str(file.format), file.bin[segyio.BinField.Traces]
    except (RuntimeError, OSError, IndexError) as error:
        size = SEGY_SAMPLE_BYTES[int.from_bytes(head[SEGY_FORMAT_CODE], order)]
        raise ValueError(
            f"it is truncated, or its traces differ in length: it does not hold a whole number of "
            f"traces of {int.from_bytes(head[3220:3222], order)} {size}-byte samples ({error})."
        ) from None
    assumed = [f"each trace is a depth profile, in order along x ({order}-endian, {encoding})"]
    # Tools that cut a line often leave this count as it was, so it proves nothing.
    if stated > len(traces):
        assumed.append(f"it is not truncated, though its header counts {stated:,} traces")
    return Stored(
        traces.T,
        assumed,
        # The field is defined as a time. Depth models put mm, cm or m in it, or leave a default.
        why_no_spacing=f"SEG-Y has no standard unit for depth (its sample interval is {interval})",
    )


def _refuse_volume(file: Any) -> None:
    fields = segyio.TraceField.INLINE_3D, segyio.TraceField.CROSSLINE_3D
    inlines, crosslines = (len(np.unique(file.attributes(field)[:])) for field in fields)
    if min(inlines, crosslines) > 1 and inlines * crosslines <= 2 * file.tracecount:
        raise ValueError(
            f"it is a volume of {inlines} inlines and {crosslines} crosslines. Extract one line."
        )
