"""Imports point down the table in docs/architecture.md."""

import ast
import re


def test_no_module_imports_from_a_higher_layer(repository):
    section = (repository / "docs/architecture.md").read_text().split("## ")[1]
    rows = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    layer = {name: i for i, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    package, upward = repository / "src/wavecast", []
    for file in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = file.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("wavecast"):
                names = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                upward += [(file.name, name) for name in names if layer[name] < layer[own]]
    assert upward == []
