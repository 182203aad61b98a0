import pytest
import yaml

from wavecast.report.page.provenance import duration, settings_text, time_table


def test_no_folder_of_the_machine_is_shown():
    config = {"a": {"file": "/home/me/bp.segy"}, "b": ["~/models/x.npy", "data/y.npy", 1e-3]}
    shown = {"a": {"file": "…/bp.segy"}, "b": ["…/x.npy", "data/y.npy", 1e-3]}
    assert yaml.safe_load(settings_text(config)) == shown


def test_times_are_summed_by_stage():
    jobs = [("solve", 1, 2), ("train", 100, 400), ("solve", 3, 4)]
    table = time_table([{"stage": s, "seconds": t, "core_seconds": c} for s, t, c in jobs])
    assert table.rows + table.summary_rows == [
        ["train", "1", "1 min 40 s", "6 min 40 s"],
        ["solve", "2", "4.0 s", "6.0 s"],
        ["In all", "3", "1 min 44 s", "6 min 46 s"],
    ]


@pytest.mark.parametrize(("seconds", "text"), [(59.97, "1 min 00 s"), (3599.9, "1 h 00 min")])
def test_durations_round_before_they_choose_a_unit(seconds, text):
    assert duration(seconds) == text
