import shutil

import pytest

from wavecast import workspace
from wavecast.cli import main


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def package(tmp_path, repository, monkeypatch):
    """The files as a wheel installs them, for a test to upgrade."""
    shipped = tmp_path / "wavecast/_shipped"
    for name in (*workspace.COPIED, "workflow"):
        shutil.copytree(repository / name, shipped / name)
    monkeypatch.setattr(workspace, "PACKAGE", shipped.parent)
    monkeypatch.setattr(workspace, "SHIPPED", shipped)
    return shipped


def test_a_directory_gets_the_configs_and_profiles_but_no_rules(tmp_path, repository):
    main(["init", str(folder := tmp_path / "new/my study")])
    for name in ("config/config.yaml", "config/schema.json", "profiles/slurm/config.yaml"):
        assert (folder / name).read_bytes() == (repository / name).read_bytes()
    assert not list(folder.rglob("*.smk"))
    assert workspace.snakefile_for(folder) == folder / "Snakefile"
    assert workspace.snakefile_for(tmp_path) == repository / "Snakefile"


def test_a_second_init_keeps_edits_and_restores_what_is_missing(tmp_path, capsys):
    main(["init", str(tmp_path)])
    (tmp_path / "config/config.yaml").write_text("study: mine\n")
    with (tmp_path / "Snakefile").open("a") as snakefile:
        snakefile.write("# mine\n")
    before = contents(tmp_path)
    (tmp_path / "config/quick.yaml").unlink()
    main(["init", str(tmp_path)])
    assert contents(tmp_path) == before
    (kept,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("Kept"))
    assert str(tmp_path / "config/config.yaml") in kept


def test_a_link_to_a_missing_file_is_not_replaced(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/quick.yaml").symlink_to(tmp_path / "unmounted.yaml")
    main(["init", str(tmp_path)])
    assert (tmp_path / "config/quick.yaml").is_symlink()
    assert not (tmp_path / "unmounted.yaml").exists()


@pytest.mark.parametrize(("name", "message"), [("", "did not write"), ("Snakefile", "is a file")])
def test_another_workflows_folder_is_left_alone(tmp_path, repository, name, message):
    (tmp_path / "Snakefile").write_text("rule other:\n    shell: 'true'\n")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["init", str(tmp_path / name)])
    assert contents(tmp_path) == before
    assert workspace.snakefile_for(tmp_path) == repository / "Snakefile"


def test_an_upgrade_that_changes_a_config_is_announced_until_the_next_init(
    package, tmp_path, capsys
):
    def notice():
        workspace.warn_if_stale(folder, rules=package)
        return capsys.readouterr().err

    main(["init", str(folder := tmp_path / "study")])
    (folder / "config/laptop.yaml").write_text("study: edited\n")
    assert notice() == ""
    old = (folder / "config/config.yaml").read_text()
    (package / "config/config.yaml").write_text(old + "# new\n")
    assert "the package's config/config.yaml changed" in notice()
    main(["init", str(folder)])
    assert notice() == ""
    assert (folder / "config/config.yaml").read_text() == old


def test_a_checkouts_rules_are_noticed_if_they_are_not_the_wheels(package, repository, capsys):
    workspace.warn_if_stale(repository, rules=repository)
    assert capsys.readouterr().err == ""
    (package / "workflow/rules/solve.smk").write_text("")
    workspace.warn_if_stale(repository, rules=repository)
    assert "not those of the installed wavecast" in capsys.readouterr().err
