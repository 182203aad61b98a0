"""Every fenced block of the manual, a page at a time and in order, in a fresh working directory.

A block is Python, YAML or, by default, lines for the shell. One that is none of these fails unless
it is listed here.
"""

import ast
import copy
import os
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml
from snakemake.api import SnakemakeApi
from snakemake.cli import parse_args, parse_config
from snakemake.common.configfile import load_configfile
from snakemake.settings.enums import Quietness
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings
from snakemake.utils import update_config

from wavecast.cli import invert, main, plan
from wavecast.config import ConfigError
from wavecast.models.guest_settings import ALLOWED
from wavecast.planning.study import announcement, checked_plan

ROOT = Path(__file__).parents[2]
DEFAULT = load_configfile(ROOT / "config/config.yaml")

# Blocks by their first words, and why they are not run here.
SKIPPED = {
    "Snakefile, workflow/rules/": "A map of the repository",
    "data/<study>/": "A map of a study's data",
    "data/quick/15hz/train.zarr: the": "A message; tests/datasets damages stores",
    "import torch, wavecast\n\nnetwork =": "tests/workflow/test_own_work.py runs it",
    'model = wavecast.load("results/own_network': "The same, on the run that it trains",
}
# Blocks that show what a run prints first, and the preset that it has, if any.
PRINTED = {
    "Study paper, in all": None,
    "born keeps its own": "training: {learning_rate: 1e-4}",
    "The config cannot run": "training: {learning_rat: 1e-4}",
}
# These install or test. test_references.py checks the files that they name.
TOOLS = {"apt-get", "micromamba", "pip", "pytest", "true", "cp", ".ci/install"}


def test_the_examples_work(page, folder, monkeypatch):
    monkeypatch.setenv(ALLOWED, "")  # The Snakefile sets it.
    inline = re.findall(r"`((?:\w+=\w+ )?(?:snakemake|python (?!-m)) ?[^`]+)`", page.prose)
    names = {}
    for block in page.blocks:
        if block.text.startswith(tuple(SKIPPED)):
            continue
        if presets := [each for start, each in PRINTED.items() if block.text.startswith(start)]:
            assert block.text.strip() in printed(*presets)
        elif block.language == "python":
            run_python("\n" * (block.line - 1) + block.text, page.path, names)
        elif block.language == "yaml":
            check_yaml(block.text)
        else:
            for line in block.text.replace("\\\n", " ").splitlines():
                check_command(line)
    for line in inline:
        check_command(line)
    plt.close("all")


def test_each_listed_block_is_in_the_manual_once(pages):
    texts = [block.text for page in pages.values() for block in page.blocks]
    counts = {start: sum(text.startswith(start) for text in texts) for start in SKIPPED | PRINTED}
    assert counts == dict.fromkeys(counts, 1)


def test_no_fence_is_left_open(page):
    assert "```" not in page.prose


@pytest.mark.parametrize(
    "line",
    [
        "snakemake --configfile config/quick.yaml data",
        "snakemake --cores 1 results/paper/tables/table_99.tex",
        "snakemake --cores 1 results/quick/tables/ood.tex",
        "snakemake --cores 1 --config 'run=[nothing]'",
        "snakemake --profile profiles/nowhere",
        "wavecast invert survey.npz --out estimate.npz --methods kalman",
        "python benchmarks/born.py --rounds 1 --fast",
        "make all",
    ],
)
def test_a_wrong_command_is_caught(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ALLOWED, "")
    main(["init", "."])
    with pytest.raises((AssertionError, ConfigError, SystemExit)):
        check_command(line)


def run_python(code, path, names):
    """A statement whose comment begins with a shape, such as `# (8, 64)`, must give that shape."""
    lines = code.splitlines()
    for statement in ast.parse(code).body:
        shape = re.search(r"  # (\(\d+,[\d, ]*\))", lines[statement.end_lineno - 1])
        if shape and isinstance(statement, ast.Expr):
            value = eval(compile(ast.Expression(statement.value), path, "eval"), names)
        else:
            exec(compile(ast.Module([statement], []), path, "exec"), names)
            value = shape and eval(ast.unparse(statement.targets[0]), names)
        if shape:
            first = value[0] if isinstance(value, tuple) else value
            assert tuple(first.shape) == ast.literal_eval(shape[1]), f"line {statement.lineno}"


def check_yaml(text):
    if "set-resources" in (keys := yaml.safe_load(text)):
        with Path("profiles/slurm/config.yaml").open("a") as profile:
            profile.write(text)
        assert parse_args(["--profile", "profiles/slurm"])[1].set_resources
        check_targets(keys["set-resources"], ConfigSettings())
    else:
        checked(preset(text))


def preset(text):
    """A block that begins with a file's name is whole. Any other may leave out `study`."""
    if named := re.match(r"# (config/\S+)\n", text):
        path = Path(named[1])
    else:
        path = Path("preset.yaml")
        text = text if "study" in yaml.safe_load(text) else f"study: mine\n{text}"
    path.write_text(text)
    return ConfigSettings(configfiles=[path])


def checked(given):
    """The lines that a run prints first."""
    config = copy.deepcopy(DEFAULT)
    update_config(config, given.overwrite_config)
    study = checked_plan(config, given, given.configfiles)
    for run in study.runs[-1:]:  # This also cuts any windows, and finds any start.
        assert study.train(*run)["recipe"]["seed"] == run.seed
    return announcement(study, given)


def printed(text):
    try:
        return checked(preset(text) if text else ConfigSettings())
    except ConfigError as error:
        return str(error)


def check_command(line):
    words = shlex.split(line, comments=True)
    while words and (words[0] in ("./run", "sudo") or re.match(r"[A-Z_]+=", words[0])):
        del words[0]
    match words:
        case []:
            pass
        case ["cd", folder]:
            os.chdir(folder)
        case ["snakemake", *arguments]:
            check_snakemake(arguments)
        case ["wavecast", "plan", *_]:
            options = parsed(plan, words)
            checked(ConfigSettings(parse_config(options["changes"]), options["presets"]))
        case ["wavecast", "invert", *_]:  # Minutes each. tests/inversion runs smaller ones.
            assert parsed(invert, words)["data"].exists(), line
        case ["wavecast", *arguments]:
            main(arguments)
            for name in re.findall(r"--(?:out|plot) (\S+)", line):
                assert Path(name).exists(), line
        case ["python", script, *arguments]:  # Benchmarks and drills take minutes.
            source = (ROOT / script).read_text()
            for option in arguments:
                assert not option.startswith("--") or f'"{option}"' in source, line
        case [program, *_]:
            assert program in TOOLS, f"Nothing checks: {line}"


def parsed(command, words):
    options = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "run", options.update)
        main(words[1:])
    return options


def check_snakemake(arguments):
    """All that precedes the graph of jobs, which would take seconds."""
    options = parse_args(arguments)[1]
    files = [Path(file) for file in options.configfile or ()]
    assert all(file.is_file() for file in files), files
    given = ConfigSettings(parse_config(options.config), files)
    if options.targets:
        check_targets(options.targets, given)
    else:
        checked(given)


def check_targets(targets, given):
    with SnakemakeApi(OutputSettings(quiet={Quietness.ALL}, enable_file_logging=False)) as api:
        workflow = api.workflow(ResourceSettings(cores=1), given)._workflow
        for target in targets:
            makers = [rule for rule in workflow.rules if rule.is_producer(target)]
            assert makers or workflow.is_rule(target), f"No rule makes {target}"
