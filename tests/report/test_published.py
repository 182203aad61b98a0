import pytest

from wavecast.report.published import MODELS, TABLES, is_published, published_errors, table_name

FAMILY_5 = {"frequency": 15, "lengths": [0.1, 0.3], "smoothness": 1, "speed_range": [2000, 6000]}


def test_tables_are_numbered_and_shaped_as_in_the_paper():
    numbers = [3, 6, 7, 8, 9, 10, 11, 13, 14, 15, 16]
    assert [table_name(name) for name in TABLES] == [f"table_{number}" for number in numbers]
    for model in MODELS:
        assert [len(published_errors(name, model)) for name in TABLES] == [6] + [3] * 10


def test_own_names_have_no_published_values_and_their_own_table():
    assert published_errors("salt", "fno") == published_errors("test", "mine") == []
    assert table_name("3") != table_name("test")


@pytest.mark.parametrize(
    "change",
    [{"frequency": 12}, {"lengths": [0.3, 0.1]}, {"smoothness": 2}, {"speed_range": [2000, 5000]}],
)
def test_a_family_with_other_settings_is_not_the_published_one(change):
    assert is_published("family_5", **FAMILY_5)
    assert not is_published("family_5", **FAMILY_5 | change)
