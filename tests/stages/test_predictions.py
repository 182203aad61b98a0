import base64
import json
import zlib

import numpy as np
import pytest

from wavecast.datasets.format import Coordinate, Variable
from wavecast.datasets.reading import Store
from wavecast.datasets.writing import new_store
from wavecast.evaluation import evaluate
from wavecast.report.page.pictures import LEVELS
from wavecast.stages import predictions
from wavecast.stages.task import task_of
from wavecast.training.recipe import Recipe
from wavecast.training.trainer import train

SURVEY = {"extent": [70, 50], "frequency": 15, "sources": [[10, 5], [30, 5]], "amplitude": [1, 0]}
LINE = {"x": [0, 70], "z": 20, "count": 6}


def stored(path, survey, rows, seed):
    rng = np.random.default_rng(seed)
    arrays = {
        "speed": rng.uniform(1500, 5000, (7, 6, 8)).astype("f4"),
        "pressure": rng.normal(size=(7, 2, rows, 12)).view(complex).astype("c8"),
    }
    axes = {"speed": ("z", "x"), "pressure": ("source", "receiver_z", "receiver_x")}
    variables = {name: Variable(axes[name], array.dtype, {}) for name, array in arrays.items()}
    coordinates = {
        axis: Coordinate(np.arange(size), {})
        for name, array in arrays.items()
        for axis, size in zip(("sample", *axes[name]), array.shape, strict=True)
    }
    settings = {"solve": {"survey": survey, "speeds": {"law": {"shape": [6, 8]}}}}
    with new_store(path, variables, coordinates, settings) as writers:
        for name, array in arrays.items():
            writers[name][:] = array
    return arrays


def unpacked(picture, low, high):
    rows, columns, text = picture.split()
    steps = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
    levels = steps.reshape(int(rows), int(columns)).cumsum(0).cumsum(1) % 256
    return low + (high - low) * levels / (LEVELS - 1)


@pytest.mark.parametrize("kind", ["complex", "real", "survey"])
def test_the_browser_holds_the_ranked_samples_and_their_fields(tmp_path, kind):
    survey, rows = (SURVEY | {"receivers": LINE}, 1) if kind == "survey" else (SURVEY, 4)
    own = {"complex": {}, "real": {"real_part": True}, "survey": {"network_shape": [4, 4]}}[kind]
    names = ["salt", "test"]  # not in the order shown
    sets = {name: stored(tmp_path / name, survey, rows, seed) for seed, name in enumerate(names)}
    training = stored(tmp_path / "train", survey, rows, 9)
    task = task_of(Store(tmp_path / "train"), {"reduction": "point", "task": own})
    train(
        tmp_path / "run",
        model="mean_field",
        task=task,
        training=training,
        validation=training,
        recipe=Recipe(epochs=0),
        fingerprint="",
    )
    for name, arrays in sets.items():
        errors = evaluate(tmp_path / "run", arrays).errors
        errors.assign(model="mean_field", variant="", test_set=name).to_csv(
            tmp_path / f"{name}.csv"
        )
    experiment = {"name": "e", "models": ["mean_field"], "seed": 1, "test_sets": names, "note": ""}
    predictions.run(
        {"experiments": [experiment, experiment]},
        datasets=[tmp_path / name for name in names] * 2,
        samples=[tmp_path / f"{name}.csv" for name in names] * 2,
        weights=[tmp_path / "run"] * 2,
        shown=tmp_path / "shown.json",
        device="cpu",
    )

    data = json.loads((tmp_path / "shown.json").read_text())
    assert data["experiments"][0] == data["experiments"][1]
    part = np.real if kind == "real" else np.asarray
    mean = part(training["pressure"].mean(0))
    view = np.s_[:, 0] if kind == "survey" else np.s_[0]
    for name, shown in zip(["test", "salt"], data["experiments"][0]["sets"], strict=True):
        truth, limits = part(sets[name]["pressure"]), shown["limits"]
        errors = [np.linalg.norm(mean - each) / np.linalg.norm(each) for each in truth]
        cases = shown["models"][0]["cases"].values()
        for sample, case in zip(np.argsort(errors)[[0, 3, 6]], cases, strict=True):
            assert case["sample"] == sample
            assert float(case["error"]) == pytest.approx(errors[sample], abs=1e-4)
            for panel, values, (low, high) in [
                ("speed", sets[name]["speed"][sample], limits["speed"]),
                ("reference", truth[sample][view].real, limits["pressure"]),
                ("prediction", mean[view].real, limits["pressure"]),
                ("error", np.log(abs(mean - truth[sample])[view]), np.log(limits["error"])),
            ]:
                drawn = unpacked(data["pictures"][case["pictures"][panel]], low, high)
                half_a_level = 0.501 * (high - low) / (LEVELS - 1)
                np.testing.assert_allclose(drawn, values.clip(low, high), atol=half_a_level)
