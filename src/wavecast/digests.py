"""Digests of settings and of source code, by which the workflow tells what has changed."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
# They import only the model or solver that a job names, and its settings hold that one's digest.
REGISTRIES = ("models/registry.py", "equations/registry.py")
# Shipped weights come out of training, and must not send it round again.
WEIGHTS_SUFFIX = ".safetensors"


def settings_digest(settings: Any) -> str:
    """A digest of JSON-like data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_digest(module: str, package: Path = PACKAGE) -> str:
    """A digest of `source_files(module)`, the same wherever the package is installed."""
    return settings_digest(
        {
            file.relative_to(package).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in source_files(module, package)
        }
    )


def source_files(module: str, package: Path = PACKAGE) -> set[Path]:
    """The files of `package` that `module` can run or read, found without importing anything.

    Imports are followed wherever they stand, except under `if TYPE_CHECKING`. So are strings like
    "package.module:name". A module that calls `import_module` may load any module of its own
    package, unless it is one of `REGISTRIES`. A data file counts if a module beside it names it,
    or its folder, in a string, unless it holds weights.
    """
    start = _module_file(module, package)
    if start is None:
        raise ValueError(f"There is no module {module} in {package}.")
    found, pending = {start}, [start]
    while pending:
        new = _dependencies(pending.pop(), package) - found
        found |= new
        pending += [file for file in new if file.suffix == ".py"]
    return found


def _module_file(module: str, package: Path) -> Path | None:
    top, *parts = module.split(".")
    path = package.joinpath(*parts)
    candidates = [path / "__init__.py", path.with_suffix(".py")] if top == package.name else []
    return next((file for file in candidates if file.is_file()), None)


@cache
def _dependencies(file: Path, package: Path) -> frozenset[Path]:
    home = ".".join(file.parent.relative_to(package.parent).parts)
    data = {path.name: path for path in file.parent.iterdir() if _is_data(path)}
    files: set[Path | None] = set()
    for node in running_nodes(ast.parse(file.read_bytes(), file)):
        match node:
            case ast.Import(names):
                files |= {_module_file(alias.name, package) for alias in names}
            case ast.ImportFrom(module, names, level):
                parent = resolve_name("." * level + (module or ""), home)
                files |= {
                    _module_file(f"{parent}.{alias.name}", package) or _module_file(parent, package)
                    for alias in names
                }
            case ast.Name("import_module") | ast.Attribute(attr="import_module"):
                if file.relative_to(package).as_posix() not in REGISTRIES:
                    files |= set(file.parent.rglob("[!.]*.py"))
            case ast.Constant(str(text)) if re.fullmatch(r"[\w.]+:\w+", text):
                files.add(_module_file(text.partition(":")[0], package))
            case ast.Constant(str(text)) if path := data.get(text.partition("/")[0]):
                files |= {entry for entry in (path, *path.rglob("*")) if entry.is_file()}
    return frozenset(entry for entry in files if entry and entry.suffix != WEIGHTS_SUFFIX)


def _is_data(path: Path) -> bool:
    is_code = path.suffix == ".py" or (path / "__init__.py").exists()
    return not is_code and path.name != "__pycache__"


def running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All but those under `if TYPE_CHECKING`."""
    yield node
    match node:
        case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"), _, orelse):
            children: list[Any] = orelse
        case _:
            children = list(ast.iter_child_nodes(node))
    for child in children:
        yield from running_nodes(child)
