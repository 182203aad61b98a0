import pytest

from wavecast.files import atomic_path, discard_partials


def test_a_file_appears_only_when_complete(tmp_path):
    path = tmp_path / "new" / "table.csv"
    with atomic_path(path) as temporary:
        temporary.write_text("rows")
        assert temporary.suffix == ".csv"
        assert not path.exists()
    assert path.read_text() == "rows"
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="disk full"), atomic_path(path) as temporary:
        temporary.write_text("half")
        raise OSError("disk full")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_directory_replaces_the_old_one_whole(tmp_path):
    path = tmp_path / "store"
    for name in ("old", "new"):
        with atomic_path(path) as temporary:
            temporary.mkdir()
            (temporary / name).touch()
    assert list(tmp_path.rglob("*")) == [path, path / "new"]


def test_discarding_partials_spares_other_files_writers(tmp_path):
    abandoned = atomic_path(tmp_path / "run[1].bin")
    left = abandoned.__enter__()
    left.touch()
    with atomic_path(tmp_path / "run1.bin") as other:
        other.touch()
        discard_partials(tmp_path / "run[1].bin")
    assert list(tmp_path.iterdir()) == [tmp_path / "run1.bin"]
