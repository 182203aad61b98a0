import pandas as pd

from wavecast.models import model_settings
from wavecast.stages import architectures, families


def test_counted_parameters_are_those_of_the_formulas(tmp_path):
    models = [
        {"model": name, "variant": "", "settings": model_settings(name)}
        for name in ("fno", "fno_residual", "sfno_eps_v2")
    ]
    architectures.run({"models": models, "note": ""}, files=[tmp_path / "t.csv"])
    fno, residual, v2 = pd.read_csv(tmp_path / "t.csv").to_dict("records")

    K, W, norm, mlp = 2 * 12 * 12 * 36 * 36, 36 * 37, 2 * 36, 144 * 37 + 36 * 145
    assert (fno["lift"], fno["lift_parameters"]) == ("3 → 18 → 36", 756)  # as in the paper's §4.2
    assert fno["parameters"] == 756 + 4 * (K + W) + 2 * 37
    assert fno["real_numbers"] == fno["parameters"] + 4 * K
    assert v2["block_parameters"] == 18 * (K + W + mlp + 2 * norm) + 3 * (norm + W)
    assert (fno["published_parameters"], v2["published_parameters"]) == (1_500_000, 8_100_000)
    assert pd.isna(residual["published_parameters"])
    assert "| Blocks | 4 | 4 | 3, 3, 9, 3 |" in (tmp_path / "t.md").read_text()


def test_a_family_is_a_row_of_its_settings(tmp_path):
    law = {"lengths": [0.25, 0.75], "smoothness": 0.5, "speed_range": [2000.0, 6000.0]}
    families.run(
        {"families": [{"family": "family_9"} | law], "note": ""}, files=[tmp_path / "t.csv"]
    )
    assert "| Family 9 | 0.25 | 0.75 | 0.5 | 2000 | 6000 |" in (tmp_path / "t.md").read_text()
    row = pd.read_csv(tmp_path / "t.csv").iloc[0]
    assert (row.test_set, row.length_z, row.highest_speed) == ("family_9", 0.75, 6000)


def test_a_description_stays_text(tmp_path):
    row = {"family": "mine", "description": "Windows of a|b_%.segy"}
    families.run({"families": [row], "note": ""}, files=[tmp_path / "t.csv"])
    assert r"a\|b\_%.segy" in (tmp_path / "t.md").read_text()
    assert r"b\_\%.segy" in (tmp_path / "t.tex").read_text()
