"""The one norm of every bound and distance: L² over a domain of area 1."""

from math import prod, sqrt
from typing import Any


def as_vectors(fields: Any) -> Any:
    """Rows whose Euclidean norm is that of each field, from (sample, channel, *nodes).

    Squares are summed over channels and averaged over nodes. Takes an array or a tensor.
    """
    return fields.reshape(len(fields), -1) / sqrt(prod(fields.shape[2:]))
