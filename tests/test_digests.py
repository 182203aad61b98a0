import shutil

import pytest

from wavecast.digests import PACKAGE, code_digest, settings_digest, source_files
from wavecast.models import MODELS

TREE = {
    "__init__.py": "from importlib import import_module\nimport_module('pkg.' + 'unused')",
    "main.py": "import numpy\nimport pkg.plain\nfrom pkg.sub import leaf\n"
    "from pkg.api import name\nBUILDER = 'pkg.named:build'\n"
    "if TYPE_CHECKING:\n    import pkg.unused\ndef run():\n    from . import late",
    "plain.py": "import pkg.main",
    "late.py": "TABLE = 'table.csv'",
    "table.csv": "1",
    "other.csv": "2",
    "named.py": "",
    "unused.py": "",
    "sub/__init__.py": "from . import sibling",
    "sub/leaf.py": "",
    "sub/sibling.py": "",
    "api/__init__.py": "from .inner import name",
    "api/inner.py": "",
    "lazy/__init__.py": "import importlib\nimportlib.import_module(chosen)",
    "lazy/plugin.py": "from ..late import TABLE",
}
REACHED = {
    *("main.py", "plain.py", "late.py", "table.csv", "named.py"),
    *("sub/leaf.py", "api/__init__.py", "api/inner.py"),
}


@pytest.fixture
def package(tmp_path):
    for name, text in TREE.items():
        file = tmp_path / "pkg" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
    return tmp_path / "pkg"


def reached(module, package):
    return {file.relative_to(package).as_posix() for file in source_files(module, package)}


def test_imports_are_followed_wherever_they_run(package):
    assert reached("pkg.main", package) == REACHED


def test_a_dynamic_import_reaches_its_whole_package(package):
    expected = {"lazy/__init__.py", "lazy/plugin.py", "late.py", "table.csv"}
    assert reached("pkg.lazy", package) == expected


@pytest.mark.parametrize("name", TREE)
def test_a_digest_changes_with_the_reached_files_alone(package, tmp_path, name):
    copy = shutil.copytree(package, tmp_path / "elsewhere/pkg")
    (copy / name).write_text(TREE[name] + "\nedited = True")
    assert (code_digest("pkg.main", copy) != code_digest("pkg.main", package)) == (name in REACHED)


def test_weights_enter_no_digest(package):
    (package / "shipped").mkdir()
    for name in ("model.safetensors", "grid.csv"):
        (package / "shipped" / name).write_text("1")
    (package / "loader.py").write_text("FOLDER = 'shipped'")
    assert reached("pkg.loader", package) == {"loader.py", "shipped/grid.csv"}


def test_the_stages_reach_no_models_own_code():
    """A job's settings add that of the models which it runs, so no other model's edit reruns it."""
    shared = set().union(*(source_files(f"wavecast.stages.{s}") for s in ("train", "evaluate")))
    for model in MODELS.values():
        path = PACKAGE / "models" / model.module
        own = set(path.rglob("*.py")) or {path.with_suffix(".py")}
        assert not own & shared


def test_settings_digest_ignores_key_order_but_not_swapped_values():
    assert settings_digest({"a": 1, "b": 2}) == settings_digest({"b": 2, "a": 1})
    assert settings_digest({"a": 1, "b": 2}) != settings_digest({"a": 2, "b": 1})
