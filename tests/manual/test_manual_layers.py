"""Imports point the way that docs/architecture.md says, and the compiled module has stubs."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

from gnuradio.aircomp import _native

PACKAGE = Path(__file__).parents[2] / "python" / "aircomp"
LAYERS = [
    "_native", "runtime storage", "settings", "air", "schemes", "link", "sensing learning analysis",
    "radio", "experiments", "cli",
]  # fmt: skip
HEIGHTS = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
SOURCES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for layer in HEIGHTS
    for path in (PACKAGE / layer).rglob("*.py")
}


def imported(source):
    """Also inside functions, and for type checking."""
    package = ".".join(source.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level > 0:
            module = resolve_name("." * node.level + (node.module or ""), package)
            for inner in (f"{module}.{alias.name}" for alias in node.names):
                yield inner if inner in SOURCES or module == "aircomp" else module


IMPORTS = {name: set(imported(source)) for name, source in SOURCES.items()}


def test_every_package_has_its_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == HEIGHTS.keys() - {
        "_native"
    }


def test_a_layer_imports_only_from_those_below():
    steps = {
        (name.split(".")[1], other.split(".")[1], name)
        for name in IMPORTS
        for other in IMPORTS[name]
    }
    assert len(steps) > 20
    assert [
        step for step in steps if step[0] != step[1] and HEIGHTS[step[1]] >= HEIGHTS[step[0]]
    ] == []


def test_no_import_runs_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= SOURCES.keys()


def test_the_stubs_name_all_that_the_compiled_module_has():
    def declared(node):
        members = (
            getattr(each, "name", None) or getattr(getattr(each, "target", None), "id", None)
            for each in node.body
        )
        return {name for name in members if name and not name.startswith("_")}

    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    stubs = ast.parse((PACKAGE / "_native.pyi").read_text())
    assert declared(stubs) == public(_native), "run scripts/generate"
    for node in stubs.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) >= public(getattr(_native, node.name)), "run scripts/generate"
