"""`aircomp grc`."""

import os
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import click

_COPIES = Path("~/aircomp-examples")


@click.command()
@click.argument("example", required=False)
def grc(example: str | None) -> None:
    """Open GNU Radio Companion, with the AirComp blocks.

    EXAMPLE is the path of a flowgraph, or the name of a shipped example, such as csc_mv_training.
    You get your own copy of an example, in ~/aircomp-examples.
    """
    flowgraph = _find(example) if example else None
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise ValueError("Companion needs a display; over ssh, connect with -X")
    command = [sys.executable, "-m", "gnuradio.grc"]  # it runs flowgraphs with its own Python
    if flowgraph:
        command.append(str(_editable(flowgraph)))
    block_paths = filter(None, [str(_shipped("grc")), os.environ.get("GRC_BLOCKS_PATH")])
    os.execve(command[0], command, os.environ | {"GRC_BLOCKS_PATH": os.pathsep.join(block_paths)})


def _shipped(folder: str) -> Path:
    return Path(str(files("gnuradio.aircomp") / folder)).resolve()


def _find(example: str) -> Path:
    if Path(example).is_file():
        return Path(example).resolve()
    folder = _shipped("examples")
    examples = {
        str(path.relative_to(folder).with_suffix("")): path for path in folder.rglob("*.grc")
    }
    name = example.lower().removesuffix(".grc").replace("-", "_")
    if name not in examples:
        listed = "".join(f"\n  {name}" for name in sorted(examples))
        raise ValueError(f'"{example}" is neither a file nor one of the examples:{listed}')
    return examples[name]


def _editable(flowgraph: Path) -> Path:
    """The file, or the user's copy of a shipped one, since Companion writes beside what it runs."""
    folder = _shipped("examples")
    if not flowgraph.is_relative_to(folder):
        return flowgraph
    copy = _COPIES.expanduser() / flowgraph.relative_to(folder)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(flowgraph, copy)
    for code in flowgraph.parent.glob("*.py"):  # such as a scheme that it runs
        if (
            f"{code.name}:" in flowgraph.read_text("utf-8")
            and not copy.with_name(code.name).exists()
        ):
            shutil.copyfile(code, copy.with_name(code.name))
    click.echo(f"Opening your copy, {copy}. Delete it to start afresh.", err=True)
    return copy
