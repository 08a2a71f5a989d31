"""`aircomp grc`, with the real Companion."""

import os
import shutil
import signal
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from click.testing import CliRunner
from gnuradio.aircomp.cli import main

EXAMPLES = Path(str(files("gnuradio.aircomp") / "examples"))


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """Gives the command and the environment with which Companion would have been started."""
    calls = []
    monkeypatch.setattr("os.execve", lambda _, *call: calls.append(call))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DISPLAY", "unused")

    def invoke(*arguments):
        result = CliRunner().invoke(main, ["grc", *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return calls[-1]

    return invoke


@pytest.mark.parametrize(
    "example", ["sgma_training", "SGMA-training.grc", EXAMPLES / "sgma_training.grc"]
)
def test_an_example_opens_as_a_copy_whose_edits_are_kept(example, opened, tmp_path):
    copy = tmp_path / "aircomp-examples/sgma_training.grc"
    assert opened(example)[0][-1] == str(copy)
    assert copy.read_bytes() == (EXAMPLES / copy.name).read_bytes()
    copy.write_text("edited")
    assert opened(example)[0][-1] == str(copy)
    assert copy.read_text() == "edited"


def test_an_example_comes_with_the_scheme_that_it_runs(opened, tmp_path):
    opened("top_k_training")
    copies = tmp_path / "aircomp-examples"
    assert {path.name for path in copies.iterdir()} == {"top_k_training.grc", "top_k.py"}
    (copies / "top_k.py").write_text("edited")
    opened("top_k_training")
    assert (copies / "top_k.py").read_text() == "edited"


def test_the_users_own_flowgraph_and_blocks_are_used_in_place(opened, tmp_path, monkeypatch):
    (own := tmp_path / "my sensors.grc").touch()
    monkeypatch.setenv("GRC_BLOCKS_PATH", "/own/blocks")
    command, environment = opened(own)
    assert (command[0], command[-1]) == (sys.executable, str(own))
    assert environment["GRC_BLOCKS_PATH"].endswith("grc:/own/blocks")


def test_a_wrong_name_lists_the_examples():
    result = CliRunner().invoke(main, ["grc", "chirps"])
    assert result.exit_code == 1
    assert all(f"  {path.stem}\n" in result.output for path in EXAMPLES.glob("*.grc"))


def test_a_missing_display_is_named():
    result = CliRunner().invoke(main, ["grc"], env={"DISPLAY": None, "WAYLAND_DISPLAY": None})
    assert result.exit_code == 1
    assert "needs a display" in result.output


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_companion_runs_an_example_at_a_key_press(desktop, tmp_path):
    def xdotool(*arguments):
        command = ["xdotool", *arguments]
        return subprocess.check_output(command, env=desktop, text=True, timeout=60).split()

    def window(title):
        return xdotool("search", "--sync", "--onlyvisible", "--name", title)[0]

    shipped = set(EXAMPLES.iterdir())
    command = [sys.executable, "-m", "gnuradio.aircomp", "grc", "sensors"]
    with subprocess.Popen(command, env=desktop, cwd=tmp_path, start_new_session=True) as companion:
        try:
            xdotool("windowfocus", "--sync", window("sensors.grc"), "key", "F6")
            window("^Three sensors$")
        finally:
            os.killpg(companion.pid, signal.SIGKILL)
    assert Path(desktop["HOME"], "aircomp-examples/sensors.py").exists()
    assert set(EXAMPLES.iterdir()) == shipped
