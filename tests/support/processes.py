"""Running the module as a user does, in a process of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from .flowgraphs import TIMEOUT_S

AIRCOMP = str(Path(sys.executable).with_name("aircomp"))
ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(Path(__file__).parents[1]),
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def run_program(*arguments, cwd=None, memory_cap_gb=None):
    """The finished process, with its output as text. `support` is importable in it."""
    cap = ["prlimit", f"--data={memory_cap_gb << 30}"] if memory_cap_gb else []
    return subprocess.run(
        [*cap, *map(str, arguments)],
        cwd=cwd,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=2 * TIMEOUT_S,
        check=False,
    )


def run_python(script, **options):
    return run_program(sys.executable, "-c", textwrap.dedent(script), **options)


def output_of(script, **options):
    """What a script that must succeed prints."""
    process = run_python(script, **options)
    assert process.returncode == 0, process.stderr
    return process.stdout


def memory_kb(field):
    """A figure of this process from /proc, such as its peak, "VmHWM"."""
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])
