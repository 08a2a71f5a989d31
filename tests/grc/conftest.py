"""A private home and display, so that Companion leaves the user's own alone."""

import os
import shutil
import subprocess
from importlib.resources import files

import pytest


@pytest.fixture(scope="session")
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1600x1000x24",
        "-noreset",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(scope="session")
def headless(tmp_path_factory):
    """The environment of a user who has no display."""
    desktop = ("XDG_", "WAYLAND_", "QT_", "GRC_", "DISPLAY", "DBUS_")
    return {name: value for name, value in os.environ.items() if not name.startswith(desktop)} | {
        "HOME": str(tmp_path_factory.mktemp("home")),
        "GR_CONF_GRC_XTERM_EXECUTABLE": shutil.which("true"),  # or Companion warns in a dialog
        "NO_AT_BRIDGE": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONUNBUFFERED": "1",
    }


@pytest.fixture(scope="session")
def desktop(headless, display):
    return headless | {"DISPLAY": display}


@pytest.fixture(scope="session")
def definitions():
    return files("gnuradio.aircomp") / "grc"
