import pandas as pd
import pytest

from wavecast.report.errors import mean_errors
from wavecast.report.published import TABLES
from wavecast.report.tables import summary_values, write_set_table

# Means of the FNO columns of the paper's Tables 3, 4 and 6.
GELU, IDENTITY, FAMILY_1 = 0.161867, 0.883433, 0.678267


@pytest.fixture
def errors(sample_errors):
    variants = ("", "fno-identity", "fno-relu", "fno-wide")
    frames = [sample_errors(test_sets=["test", "family_1"], variant=name) for name in variants]
    return mean_errors(pd.concat(frames))


def published(errors, **options):
    values = summary_values(errors, compare=TABLES, **options).dropna(subset="published")
    return values.set_index(["test_set", "label"])["published"].to_dict()


def test_each_variant_meets_only_its_own_activation(errors):
    activations = {"fno": "gelu", "fno-identity": "identity", "fno-relu": "relu"}
    assert published(errors, activations=activations) == {
        ("test", "FNO"): GELU,
        ("test", "FNO (identity)"): IDENTITY,
        ("family_1", "FNO"): FAMILY_1,
    }


def test_unless_told_only_the_plain_model_at_15_hz_is_compared(errors):
    both = pd.concat([errors, errors.assign(dataset="12hz")])
    assert published(both) == {("test", "FNO (15hz)"): GELU, ("family_1", "FNO (15hz)"): FAMILY_1}


@pytest.mark.parametrize(
    ("model", "activation", "source", "mean"),
    [
        ("fno_residual", "identity", "Table 4", "0.2354"),
        ("hyperneural", "gelu", "Section 6", "0.0300"),
    ],
)
def test_the_caption_credits_the_right_place(
    sample_errors, tmp_path, model, activation, source, mean
):
    about = {"compare": TABLES, "activations": {model: activation}, "note": ""}
    write_set_table(mean_errors(sample_errors([model])), "test", tmp_path / "t", **about)
    text = (tmp_path / "t.md").read_text()
    assert f"Paper: {source} of Lara Benitez" in text
    assert text.endswith(f"| Mean | 0.1000 | {mean} |\n")
