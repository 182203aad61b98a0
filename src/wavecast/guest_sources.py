"""The code behind a user's own network, found and digested without importing any of it."""

import ast
import hashlib
import site
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from wavecast.digests import PACKAGE, running_nodes, settings_digest, source_files

# Upgrading these retrains no built-in model, and so no guest.
GROUND = {"torch", "numpy", "scipy", *sys.stdlib_module_names}


def check_findable(module: str) -> None:
    """Refuse a module that is not there, or whose own files are not valid Python."""
    if len(list(_located(module))) <= module.count("."):
        raise ValueError(
            f"There is no module {module}. Put {module.replace('.', '/')}.py in the working "
            f"directory, {Path.cwd()}, or install its package."
        )
    source_digest(module)


def source_digest(module: str) -> str:
    """A digest of a module and of all that it imports, wherever those files lie.

    Local imports are followed one by one. An installed package counts with all its Python files,
    but without the packages that it imports in turn.
    """
    digests, seen, pending = set(), set(), {module}
    while pending:
        seen.add(name := pending.pop())
        if name.partition(".")[0] == PACKAGE.name:
            with suppress(ValueError):  # It may be a name within a module.
                digests |= {_file_digest(file) for file in source_files(name)}
            continue
        for found, spec in _located(name):
            places = [spec.origin] if spec.has_location else spec.submodule_search_locations
            paths = [Path(place).resolve() for place in places or () if place]
            if found in GROUND and not any(Path.cwd() in p.parents[:2] for p in paths):
                break
            if paths and all(map(_is_installed, paths)):
                digests |= {_installed_digest(path) for path in paths}
                break
            if spec.has_location:
                digests.add(f"{found} {_file_digest(paths[0])}")
                pending |= _imports(paths[0], found) - seen
    return settings_digest(sorted(digests))


def _located(module: str) -> Iterator[tuple[str, ModuleSpec]]:
    """The module's packages, and then itself, as far as they exist. As a job would search."""
    top, *parts = module.split(".")
    spec = PathFinder.find_spec(top, [str(Path.cwd()), *sys.path])
    if spec is None:  # An editable install may bring its own finder.
        with suppress(ValueError):
            spec = find_spec(top)
    name = top
    while spec:
        yield name, spec
        if not parts:
            return
        # By its last name alone: a dotted one makes Python look for the imported parent.
        part, folders = parts.pop(0), list(spec.submodule_search_locations or ())
        name, spec = f"{name}.{part}", PathFinder.find_spec(part, folders)


def _imports(file: Path, module: str) -> set[str]:
    """The names that a file imports. Some are not modules, but things in them."""
    if file.suffix != ".py":
        return set()
    try:
        tree = ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise ValueError(f"Line {error.lineno} of {file} is not Python: {error.msg}.") from None
    home, names = module if file.stem == "__init__" else module.rpartition(".")[0], set()
    for node in running_nodes(tree):
        match node:
            case ast.Import(aliases):
                names |= {alias.name for alias in aliases}
            case ast.ImportFrom(source, aliases, level):
                with suppress(ImportError):  # A relative import, outside any package.
                    parent = resolve_name("." * level + (source or ""), home)
                    names |= {parent, *(f"{parent}.{alias.name}" for alias in aliases)}
    return names


def _is_installed(path: Path) -> bool:
    folders = (*site.getsitepackages(), site.getusersitepackages())
    return any(path.is_relative_to(Path(folder).resolve()) for folder in folders)


@cache
def _installed_digest(path: Path) -> str:
    root = path.parent if path.stem == "__init__" else path
    files = root.rglob("*.py") if root.is_dir() else [root]
    return settings_digest({str(f.relative_to(root.parent)): _file_digest(f) for f in files})


def _file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
