"""Write the compiled module's type stubs, from the signatures of its bindings."""

import ast
import subprocess
import sys
import tempfile
from pathlib import Path

STUBS = Path(__file__).parents[1] / "python" / "aircomp" / "_native.pyi"
HEADER = "# Made by scripts/generate from the bindings. Don't edit it.\n# ruff: noqa\n"


def _loosened(annotation: ast.expr | None) -> ast.expr:
    """The bindings convert whatever NumPy can, and any sequence to a list."""
    text = ast.unparse(annotation) if annotation else "typing.Any"
    if text.startswith("numpy.ndarray"):
        text = "numpy.typing.ArrayLike" + " | None" * text.endswith("| None")
    return ast.parse(text.replace("list[", "typing.Sequence["), mode="eval").body


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--numpy-array-use-type-var", "--ignore-all-errors", "-o", folder]
        command = [sys.executable, "-m", "pybind11_stubgen", "gnuradio.aircomp._native", *options]
        subprocess.run(command, check=True)
        tree = ast.parse(next(Path(folder).rglob("_native.pyi")).read_text())
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("__all__")]
    tree.body.insert(1, ast.Import([ast.alias("numpy.typing")]))
    for node in ast.walk(tree):
        if isinstance(node, ast.arg) and node.arg != "self":
            node.annotation = _loosened(node.annotation)
    STUBS.write_text(HEADER + ast.unparse(tree) + "\n")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", STUBS], check=True)


if __name__ == "__main__":
    main()
