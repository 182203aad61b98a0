"""Fields packed small enough that a page holds thousands. assets/browser.js unpacks them."""

import base64
import zlib
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image

# Odd, so that zero pressure has a colour of its own. The level after the last is "not a number".
LEVELS = 63
MISSING_COLOUR = [153, 153, 153]
MOST_NODES = 256  # a side: a panel has about as many pixels


def palette(name: str) -> list[list[int]]:
    """Red, green and blue of each level."""
    colours = colormaps[name](np.linspace(0, 1, LEVELS), bytes=True)[:, :3]
    return [*colours.tolist(), MISSING_COLOUR]


def packed(values: NDArray[Any], limits: tuple[float, float]) -> str:
    """Rows, columns and base64: levels between the limits, differenced on both axes, deflated."""
    if max(values.shape) > MOST_NODES:
        size = [min(side, MOST_NODES) for side in values.shape[::-1]]
        values = np.asarray(Image.fromarray(values.astype("f4")).resize(size, Image.Resampling.BOX))
    low, high = limits
    levels = np.rint(np.clip((values - low) / (high - low), 0, 1) * (LEVELS - 1))
    steps = np.where(np.isfinite(values), levels, LEVELS).astype(np.uint8)
    for axis in (0, 1):
        steps = np.diff(steps, axis=axis, prepend=np.uint8(0))
    # What is left is nearly noise: looking for repeats in it makes it larger.
    compressor = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    data = compressor.compress(steps.tobytes()) + compressor.flush()
    return "{} {} {}".format(*values.shape, base64.b64encode(data).decode())
