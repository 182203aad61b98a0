import numpy as np
import pandas as pd

from wavecast.report.surveys import offsets_sentence, write_survey_table


def test_the_shares_are_those_of_the_squared_norm():
    pressure = np.array([[[4j, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1]]])
    sentence = offsets_sentence(pressure, 10.0 * np.arange(11)[None])
    assert "within 10 m of each other, the nearest tenth, hold 40%" in sentence
    assert "from 50 m, and hold 36.0%" in sentence


def test_seeds_are_averaged_and_a_failure_is_not_an_absence(tmp_path):
    errors = pd.DataFrame(
        {
            "model": ["born", "born", "mean_field"],
            "samples": 9,
            "rel_l2": [0.1, 0.3, 0.4],
            "rel_far": 1.0,
            "rel_trained_sources": 0.5,
            "rel_new_sources": [0.5, np.nan, np.nan],
            "any_source": [True, True, False],
        }
    )
    write_survey_table(errors, tmp_path / "t", test_set="test", solved=4, offsets="", note="")
    assert (tmp_path / "t.md").read_text().splitlines()[-2:] == [
        "| born | 0.2000 | 1.0000 | 0.5000 | failed |",
        "| Mean field | 0.4000 | 1.0000 | 0.5000 | – |",
    ]
