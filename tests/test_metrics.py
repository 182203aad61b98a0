import pytest
import torch

from wavecast.metrics import far_error, relative_error, wavefield_errors


def test_each_sample_is_measured_against_its_own_norm():
    truth = torch.tensor([[3.0, 4.0], [0.0, 100.0]])
    prediction = torch.tensor([[3.0, 5.0], [6.0, 108.0]])
    assert relative_error(prediction, truth).tolist() == pytest.approx([1 / 5, 10 / 100])
    assert relative_error(prediction, truth, torch.inf).tolist() == pytest.approx([1 / 4, 8 / 100])


def test_a_phase_shift_counts_in_every_error_but_the_magnitude():
    truth = torch.randn(3, 2, 5, 4, dtype=torch.complex128, generator=torch.manual_seed(0))
    errors = wavefield_errors(1j * truth, truth)
    assert errors["rel_l2"].tolist() == pytest.approx([2**0.5] * 3)
    assert errors["rel_max"].tolist() == pytest.approx([2**0.5] * 3)
    assert errors["rel_magnitude"].tolist() == pytest.approx([0] * 3, abs=1e-15)


def test_shapes_are_never_broadcast():
    with pytest.raises(ValueError, match=r"\(2, 1, 4\).*\(2, 2, 4\)"):
        relative_error(torch.ones(2, 1, 4), torch.ones(2, 2, 4))


def test_the_far_error_ignores_the_nearer_half():
    truth = torch.tensor([[100.0, 3.0, 50.0, 4.0, 0.0]])
    prediction = torch.tensor([[0.0, 3.0, 0.0, 4.0, 1.0]])
    distances = torch.tensor([1.0, 30.0, 2.0, 40.0, 50.0])
    assert far_error(prediction, truth, distances).tolist() == pytest.approx([1 / 5])
