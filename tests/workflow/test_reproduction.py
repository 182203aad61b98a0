"""docs/reproduction.md and docs/bregman.md, against the default study's own jobs."""

import re
import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def page(repository):
    return (repository / "docs/reproduction.md").read_text()


def test_every_named_target_is_made_by_the_default_study(page, repository, tmp_path):
    command = [sys.executable, "-m", "snakemake", "-s", repository / "Snakefile", "--dry-run"]
    console = subprocess.check_output(command, cwd=tmp_path, text=True, stderr=subprocess.STDOUT)
    outputs = " ".join(re.findall(r"^ +output: (.*)$", console, re.MULTILINE))
    made = set(re.findall(r"results/paper/([^, ]+)", outputs))
    both = page + (repository / "docs/bregman.md").read_text()
    named = set(re.findall(r"`((?:tables|figures)/[\w/.]+)`", both))
    assert len(named) > 55
    assert named - made == set()
    assert "report.html" in made


def test_every_table_and_figure_of_the_paper_has_a_row(page):
    first_cells = " ".join(re.findall(r"^\| ((?:Table|Fig\.)[^|]*)", page, re.MULTILINE))
    numbers = {"Table ": (1, 17), "Fig. ": (1, 16), "Fig. A.": (17, 19), "Fig. E.": (20, 33)}
    expected = [f"{kind}{n}" for kind, (low, high) in numbers.items() for n in range(low, high + 1)]
    assert sorted(re.findall(r"(?:Table|Fig\.) [\w.]+", first_cells)) == sorted(expected)
