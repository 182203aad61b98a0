import numpy as np
import pytest
import torch

import wavecast
from wavecast.training.field_task import FieldTask
from wavecast.training.recipe import Recipe
from wavecast.training.trainer import train

FIELD = np.random.default_rng(0).normal(size=(3, 8)).astype(np.float32)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("run"), {"field": FIELD, "target": -FIELD}
    train(
        folder,
        model="wno",
        settings={"width": 4, "depth": 1, "levels": 1},
        task=FieldTask(shape=(8,)),
        training=data,
        validation=data,
        recipe=Recipe(epochs=0),
        fingerprint="",
    )
    return wavecast.load(folder)


def test_lists_tensors_and_any_memory_layout_are_taken(model):
    expected, flipped = model.predict(FIELD), FIELD[:, ::-1].copy()[:, ::-1]
    for form in (FIELD.tolist(), flipped, FIELD.astype(">f4"), np.ma.array(FIELD)):
        np.testing.assert_array_equal(model.predict(form), expected)
    answer = model.predict(torch.tensor(FIELD, requires_grad=True))
    assert answer.requires_grad
    np.testing.assert_allclose(answer.detach(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        (FIELD.T, r"shape \(8, 3\), but the model was trained on \(8,\)"),
        (FIELD[:0], r"shape \(0, 8\)"),
        (1j * FIELD, "real and finite"),
        (FIELD.astype(str), "real and finite"),
        (torch.full((8,), torch.nan), "real and finite"),
        (np.ma.masked_less(FIELD, 0), "masked values"),
    ],
)
def test_a_field_that_it_would_misread_is_refused(model, field, message):
    with pytest.raises(ValueError, match=message):
        model.predict(field)
