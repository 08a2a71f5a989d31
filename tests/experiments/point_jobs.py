"""Work for the runner's tests. Worker processes import it by name."""

import os
import signal
import time
from pathlib import Path

import numpy as np


def powers(base, trail):
    """Leaves a line in the file `trail` each time it runs."""
    with open(trail, "a") as file:
        print(base, file=file)
    if base == "refuse":
        raise ValueError("no such base")
    if base == "crash" or (base == "crash once" and Path(trail).read_text().count(base) == 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return {"powers": np.float32(base) ** np.arange(3)} if isinstance(base, float) else base


def wait_for_ever(folder):
    Path(folder, f"{os.getpid()}.pid").touch()
    time.sleep(1000)
