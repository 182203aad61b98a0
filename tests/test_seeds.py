from wavecast.seeds import seed_sequence


def state(*path):
    return tuple(seed_sequence(*path).generate_state(4))


def test_a_path_always_names_the_same_stream():
    """Stored data sets grow from these streams, so no process or release may draw others."""
    assert state(3, "family_1", 7) == (2328554708, 3835932534, 1542662127, 3167269793)


def test_paths_that_look_alike_name_different_streams():
    paths = [(0,), (0, 0), (0, "0"), (0, ""), (0, "ab", "c"), (0, "a", "bc"), (1, 0), (0, 1)]
    paths += [(2**32,), (2**64,), (0, 2**32)]
    assert len({state(*path) for path in paths}) == len(paths)
