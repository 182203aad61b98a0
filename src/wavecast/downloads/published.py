"""How the published file of each equation is laid out."""

from collections.abc import Container, Mapping
from typing import NamedTuple


class Published(NamedTuple):
    name: str
    arrays: Mapping[str, str]  # the key of each of the equation's variables
    axes: tuple[str, ...]  # of a MAT file, in MATLAB's order
    # The times of a file that does not hold them, and the numbers of frames that they hold for.
    first_time: float = 0.0
    time_step: float = 0.01
    frame_counts: Container[int] = ()
    # Where each frame is an array of its own: the key of each time.
    frames: Mapping[float, str] = {}


def _torus(name: str) -> Published:
    axes = ("sample", "x", "y", "t")
    return Published(name, {"vorticity": "u"}, axes, 1.0, 1.0, frame_counts=range(2, 51))


_LINE = ("sample", "t", "x")
PUBLISHED = {
    "advection_1d": Published(
        "1D_Advection_Sols_beta0.4.hdf5", {"u": "tensor"}, _LINE, frame_counts=[201]
    ),
    "burgers_1d_nu1e-3": Published(
        "1D_Burgers_Sols_Nu0.001.hdf5", {"u": "tensor"}, _LINE, frame_counts=[201]
    ),
    "burgers_1d_nu1e-1": Published(
        "burgers_data_R10.mat", {"u": "u"}, ("sample", "x"), frames={0.0: "a", 1.0: "u"}
    ),
    "ns_1d": Published(
        "1D_CFD_Rand_Eta1.e-8_Zeta1.e-8_trans_Train.hdf5",
        {"density": "density", "velocity": "Vx", "pressure": "pressure"},
        _LINE,
        frame_counts=[101],
    ),
    "ns_2d_nu1e-3": _torus("ns_V1e-3_N5000_T50.mat"),
    "ns_2d_nu1e-4": _torus("ns_V1e-4_N10000_T30.mat"),
    "darcy_2d": Published(
        "2D_DarcyFlow_beta0.1_Train.hdf5", {"a": "nu", "u": "tensor"}, ("sample", "x", "y")
    ),
}


def coordinate_keys(axis: str) -> tuple[str, str]:
    """What PDEBench and the FNO paper call the values along an axis."""
    return f"{axis}-coordinate", axis
