import numpy as np
import pytest

from wavecast.equations import EQUATIONS, equation_layout, sample_solutions


def small(name):
    if name == "darcy_2d":
        return {"cells": 32, "points": 16}
    return {"points": 16, "times": [1, 1.25] if "2d" in name else [0, 0.05]}


@pytest.mark.parametrize("name", EQUATIONS)
def test_a_sample_depends_on_seed_stream_and_index_alone(name):
    def draw(count, **arguments):
        arguments = {"seed": 1, "stream": ("train",), "device": "cpu", **small(name), **arguments}
        return np.stack([*sample_solutions(name, count, **arguments).arrays.values()], axis=1)

    batch = draw(3)
    np.testing.assert_array_equal(draw(1, start=2)[0], batch[2])
    for other in (batch[1], draw(1, seed=2)[0], draw(1, stream=("test",))[0]):
        assert not np.allclose(other, batch[0], atol=1e-3)


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("name", EQUATIONS)
def test_arrays_follow_the_layout(name, count):
    arrays, coordinates = sample_solutions(name, count, **small(name))
    layout = equation_layout(name, **small(name))
    assert tuple(arrays) == layout.variables and [*coordinates] == [*layout.coordinates]
    for values in arrays.values():
        assert values.shape == (count, *map(len, coordinates.values()))
        assert values.dtype == np.float32 and np.isfinite(values).all()


@pytest.mark.parametrize("name", EQUATIONS)
def test_fewer_points_are_the_same_solution_at_their_coordinates(name):
    fine = sample_solutions(name, 1, **small(name) | {"points": 32})
    coarse = sample_solutions(name, 1, **small(name) | {"points": 8})
    if "cells" not in small(name) and not EQUATIONS[name].on_nodes:
        fine = sample_solutions(name, 1, **small(name) | {"points": 1024})
    pairs = zip(fine.coordinates.values(), coarse.coordinates.values(), strict=True)
    shared = np.ix_(*(np.isin(many, few) for many, few in pairs))
    for variable, values in coarse.arrays.items():
        np.testing.assert_allclose(values[0], fine.arrays[variable][0][shared], atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": -1}, "count is -1"),
        ({"count": 1, "start": 0.5}, "start is 0.5"),
        ({"count": 1, "seed": None}, "seed is None"),
        ({"count": 1, "stream": "train"}, "tuple of names"),
        ({"count": 10**9}, "in pieces with start"),
        ({"count": 1, "cells": 2**40, "points": 2**40}, "fewer times, points or cells"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        sample_solutions("advection_1d", **arguments)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_result_beyond_single_precision_is_refused():
    with pytest.raises(ValueError, match="Sample 0 of darcy_2d overflows"):
        sample_solutions("darcy_2d", 1, source=1e60, **small("darcy_2d"))
