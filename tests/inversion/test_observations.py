import numpy as np
import pytest

from wavecast import Observations, solve


@pytest.fixture
def arrays(small_survey):
    return {name: value for name, value in vars(small_survey).items() if name != "extent"}


def test_the_noise_has_the_stated_share_and_is_white(small_survey):
    job = {"spacing": 20, "sources": small_survey.sources}
    job["receivers"] = np.random.default_rng(0).uniform(10, 320, (500, 2))
    data = Observations.simulate(
        small_survey.truth, **job, frequencies=[4, 12], noise=0.05, tolerance=1e-3
    )
    clean = np.array([solve(data.truth, **job, frequency=hertz) for hertz in (4, 12)])
    noise = (data.pressure - clean).reshape(2, -1)
    shares = np.linalg.norm(noise, axis=1) / np.linalg.norm(clean, axis=(1, 2))
    np.testing.assert_allclose(shares, 0.05, rtol=0.04)
    np.testing.assert_allclose(np.corrcoef([*noise.real, *noise.imag]), np.eye(4), atol=0.06)


def test_a_file_as_a_user_writes_it_gives_the_same_survey(small_survey, arrays, tmp_path):
    small_survey.save(tmp_path / "ours.npz")
    arrays |= {"pressure": arrays["pressure"][::-1], "frequencies": [12, 4], "spacing": 20}
    np.savez_compressed(tmp_path / "theirs.npz", **arrays)
    for name in ("ours.npz", "theirs.npz"):
        np.testing.assert_equal(vars(Observations.load(tmp_path / name)), vars(small_survey))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a: a | {"pressure": a["pressure"].real}, "must be complex"),
        (lambda a: a | {"pressure": a["pressure"].T}, r"which is \(2, 6, 12\)"),
        (lambda a: a | {"pressure": a["pressure"] * np.nan}, r"pressure\[0, 0, 0\] is not finite"),
        (lambda a: a | {"pressure": a["pressure"] * 0}, "zero throughout at 4 Hz"),
        (lambda a: a | {"frequencies": [4, 4]}, "each once"),
        (lambda a: a | {"receivers": a["receivers"] * [1, 0]}, "on the free surface"),
        (lambda a: a | {"noise": 5}, "For 1%, give 0.01"),
        (lambda a: a | {"spacing": 0.02}, "outside the domain"),
        (lambda a: a | {"shape": 17}, "shape must be a pair"),
        (lambda a: a | {"nosie": 0.1}, "nosie, which would be ignored"),
        (lambda a: {"pressure": a["pressure"]}, "lacks frequencies, .* It holds pressure"),
        (lambda a: a | {"truth": np.array([{}])}, "more than plain arrays"),
        (lambda a: a | {"format_version": 2}, "newer wavecast"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(arrays, tmp_path, change, message):
    np.savez(tmp_path / "bad.npz", **change(arrays))
    with pytest.raises(ValueError, match=f"bad.npz.*{message}"):
        Observations.load(tmp_path / "bad.npz")


def test_a_truncated_file_is_called_that(small_survey, tmp_path):
    small_survey.save(path := tmp_path / "cut.npz")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match="cut short"):
        Observations.load(path)
