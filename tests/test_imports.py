"""Imports point down the table in docs/architecture.md, and never run in a circle."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from wavecast.digests import PACKAGE, running_nodes


def imports(nodes):
    """Each module's imports of others of ours. Modules are tuples of names, without `wavecast`."""
    files = {
        file.relative_to(PACKAGE).with_suffix("").parts: file for file in PACKAGE.rglob("*.py")
    }
    files = {parts[:-1] if parts[-1] == "__init__" else parts: f for parts, f in files.items()}
    graph = {module: set() for module in files if module}
    for module, needs in graph.items():
        for node in nodes(ast.parse(files[module].read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{files[module]} has a relative import"
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for top, *name in ((start + alias.name).split(".") for alias in node.names):
                    if top == "wavecast":
                        needs.add(tuple(name) if tuple(name) in files else tuple(name[:-1]))
    return graph


def test_no_module_imports_from_a_higher_layer(repository):
    section = (repository / "docs/architecture.md").read_text().split("## ")[1]
    rows = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    layer = {name: i for i, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    graph = imports(ast.walk)
    assert {module[0] for module in graph} == set(layer)
    pairs = ((module, need) for module, needs in graph.items() for need in needs)
    assert [(own, need) for own, need in pairs if layer[need[0]] < layer[own[0]]] == []


@pytest.mark.parametrize("depth", [1, None], ids=["packages", "modules"])
def test_imports_have_no_cycle(depth):
    order = TopologicalSorter()
    for module, needs in imports(running_nodes).items():
        order.add(module[:depth], *{need[:depth] for need in needs} - {module[:depth]})
    assert len(list(order.static_order())) > 20  # It raises an error that names a cycle.
