"""Imports point the way that docs/architecture.md says."""

import ast
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "python" / "aircomp"
LAYERS = [
    "_native",
    "runtime storage",
    "settings",
    "air",
    "schemes",
    "link",
    "sensing learning analysis",
    "radio",
    "experiments",
    "cli",
]
HEIGHTS = {name: height for height, names in enumerate(LAYERS) for name in names.split()}


def imported_layers(source):
    package = ".".join(source.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level > 0:
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield f"{module}.{node.names[0].name}".split(".")[1]


def test_a_layer_imports_only_from_those_below():
    imports = {
        (layer, imported, source.name)
        for layer in HEIGHTS
        for source in (PACKAGE / layer).rglob("*.py")
        for imported in imported_layers(source)
        if imported != layer
    }
    assert len(imports) > 20
    assert [found for found in imports if HEIGHTS[found[1]] >= HEIGHTS[found[0]]] == []
