"""The real workflow runs once on a tiny config. Each test then changes its own copy."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import yaml


@dataclass(frozen=True)
class Workflow:
    snakefile: Path
    folder: Path
    merged: object
    source: Path | None = None  # a folder to import wavecast from, in place of the installed one

    def copy(self, folder):
        return replace(self, folder=shutil.copytree(self.folder, folder))

    def start(self, *arguments, change="{}"):
        tiny = Path(__file__).with_name("tiny.yaml").read_text()
        config = self.merged(yaml.safe_load(tiny), yaml.safe_load(change))
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        options = ["-s", self.snakefile, "--configfile", "config.yaml", "--cores", "2"]
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *options, *arguments],
            cwd=self.folder,
            env=os.environ | ({"PYTHONPATH": str(self.source)} if self.source else {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, change="{}", fails=False):
        """What the console shows."""
        process = self.start(*arguments, change=change)
        console = process.communicate()[0]
        assert bool(process.returncode) == fails, console
        return console

    def pending(self, change="{}", *targets):
        """The first output of each job that a run would start, by rule."""
        jobs = {}
        console = self.run(*targets, "--dry-run", change=change)
        for rule, file in re.findall(r"rule (\w+):\n(?: +input.*\n)? +output: ([^,\n]+)", console):
            jobs.setdefault(rule, set()).add(file)
        assert bool(jobs) != ("Nothing to be done" in console), console
        return jobs


@pytest.fixture(scope="session")
def first_run(tmp_path_factory, repository, merged):
    workflow = Workflow(repository / "Snakefile", tmp_path_factory.mktemp("first run"), merged)
    return workflow, workflow.run()


@pytest.fixture
def new_workflow(tmp_path, repository, merged):
    """One that has not run, in `tmp_path`."""
    return Workflow(repository / "Snakefile", tmp_path, merged)


@pytest.fixture
def workflow(first_run, tmp_path):
    return first_run[0].copy(tmp_path / "study")
