"""`wavecast plan`, against Snakemake's dry run and against a finished run."""

import re
import subprocess
import sys

import pytest

from wavecast.cli import main

WAVECAST = [sys.executable, "-c", "from wavecast.cli import main; main()"]


def console(folder, *command, fails=False):
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


def planned(folder, *arguments):
    """By stage: the jobs, core-hours and GB."""
    text = console(folder, *WAVECAST, "plan", *arguments).replace(",", "")
    rows = re.findall(r"^([\w ]+?) +(\d+) +([\d.]+) +([\d.]+)$", text, re.MULTILINE)
    return {stage: tuple(map(float, amounts)) for stage, *amounts in rows}


@pytest.fixture
def folder(tmp_path):
    main(["init", str(tmp_path)])
    return tmp_path


def test_the_jobs_are_the_dry_runs_and_follow_the_directorys_own_config(folder):
    config = folder / "config/config.yaml"
    config.write_text(re.sub(r"  family_[1-9]:.*\n", "", config.read_text()))
    dry_run = ["--dry-run", "--cores", "1", "--configfile", "config/quick.yaml"]
    stats = console(folder, sys.executable, "-m", "snakemake", *dry_run).split("Job stats:")[-1]
    counts = {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", stats, re.MULTILINE)}
    assert {stage: row[0] for stage, row in planned(folder, "config/quick.yaml").items()} == counts
    assert {"trial", "invert", "landscape", "lipschitz"} <= counts.keys()
    # At 15 Hz, the test split and the four families that are left; and one each at 12 and 7 Hz.
    assert counts["wavefields"] == 7


def test_the_laptop_preset_is_within_twice_what_the_manual_measured(tmp_path, repository):
    total = planned(tmp_path, repository / "config/laptop.yaml", "--config", "analyses=[]")["total"]
    assert 0.5 < total[1] / (2 * 50 / 60) < 2
    assert 0.5 < total[2] / 2.3 < 2


def test_finished_jobs_are_told_from_those_still_to_run(workflow):
    pending = workflow.pending("experiments: {helmholtz_15hz: {seeds: [1, 2]}}")
    rows = planned(workflow.folder, "config.yaml")
    assert rows["train"][0] == 2 and len(pending["train"]) == 1
    assert rows["still to run"][0] == sum(map(len, pending.values())) + 1  # `all` has no output


def test_a_preset_is_refused_as_by_the_workflow(folder):
    (folder / "mine.yaml").write_text("training: {epochs: 1}\n")
    assert "overwrite those of paper" in console(folder, *WAVECAST, "plan", "mine.yaml", fails=True)


def test_snakemake_names_the_fault_in_the_directorys_config(folder):
    config = folder / "config/config.yaml"
    config.write_bytes(config.read_text().encode("utf-16"))
    said = console(folder, sys.executable, "-m", "snakemake", "--dry-run", fails=True)
    assert "config.yaml is not UTF-8 text" in said and "Traceback" not in said
