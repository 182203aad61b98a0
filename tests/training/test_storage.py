import numpy as np
import pytest
import safetensors.torch
import torch

from wavecast.training import storage
from wavecast.training.storage import load_tensors, save_tensors

TENSORS = {"matrix": torch.arange(12.0).view(3, 4).T, "step": torch.tensor(7)}
RECORD = {"model": "fno", "rate": 0.1 + 0.2}


@pytest.fixture
def path(tmp_path):
    save_tensors(tmp_path / "model.safetensors", TENSORS, RECORD)
    return tmp_path / "model.safetensors"


def test_it_round_trips_and_is_ordinary_safetensors(path):
    tensors, record = load_tensors(path, "")
    assert record == RECORD
    for read in (tensors, safetensors.torch.load_file(path)):
        torch.testing.assert_close(read, TENSORS, rtol=0, atol=0)


def test_the_file_is_as_readable_as_any_other(path):
    (other := path.with_name("other")).touch()
    assert path.stat().st_mode == other.stat().st_mode


def test_no_flipped_bit_changes_what_is_loaded_unnoticed(path):
    good, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for index in range(len(good)):
        damaged = bytearray(good)
        damaged[index] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        try:
            tensors, record = load_tensors(path, "Copy it again.")
        except ValueError as error:
            assert str(path) in str(error)
            refused += 1
        else:  # Spaces in the header carry nothing.
            assert record == RECORD
            torch.testing.assert_close(tensors, TENSORS, rtol=0, atol=0)
    assert refused > 0.95 * len(good)


@pytest.mark.parametrize("kept", [0, 5, 100, -1])
def test_a_truncated_file_is_called_damaged(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError, match="is damaged.*Copy it again."):
        load_tensors(path, "Copy it again.")


def test_another_programs_file_is_refused(path):
    safetensors.torch.save_file({"weight": torch.ones(2)}, path)
    with pytest.raises(ValueError, match="not written by wavecast"):
        load_tensors(path, "")


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        save_tensors(path, TENSORS, RECORD)
    with pytest.raises(ValueError, match="format version .* Upgrade wavecast"):
        load_tensors(path, "")
