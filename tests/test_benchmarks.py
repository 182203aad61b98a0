"""The benchmarks take minutes, so only their ties to the package are checked."""

import ast
import pkgutil

import pytest


def test_all_that_they_import_from_wavecast_exists(repository):
    for file in repository.glob("benchmarks/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("wavecast"):
                for alias in node.names:
                    pkgutil.resolve_name(f"{node.module}.{alias.name}")


@pytest.mark.filterwarnings("ignore:This lies outside")
def test_born_is_scored_on_the_papers_eleven_families(repository, monkeypatch, capsys):
    monkeypatch.syspath_prepend(repository / "benchmarks")
    from born_accuracy import families

    families(["born"], samples=1)
    assert capsys.readouterr().out.count("family_") == 2 * 10  # trained, and untrained
