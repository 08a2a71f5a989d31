"""Measures the sides of cases, each once, and each in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from .case import Case, Side
from .job import Disagreement
from .measure import Measurement, measure
from .streams import BUFFER_BYTES

_ROOT = Path(__file__).parents[1]
_SECONDS_A_SIDE = 1.0

_BEST_FOR_PEERS = {
    # More threads would cost more CPU time.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then keeps freed temporaries, instead of faulting their pages in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    # GNU Radio doubles this. Unlike a block's own setting, it reaches inside hierarchical blocks.
    "GR_CONF_DEFAULT_BUFFER_SIZE": str(BUFFER_BYTES // 2),
}

# On both sides. NumPy keeps its widest instructions, since its peers are tuned for those.
_PYTORCH_ON_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


class Failure(Exception):
    """A side couldn't be measured, or a peer disagreed."""


class Runner:
    """With `quick`, each side runs once and in this process, so only the checks mean anything."""

    def __init__(self, scratch: Path, quick: bool, avx2: bool) -> None:
        self._scratch, self._quick, self._avx2 = scratch, quick, avx2
        self._measured: dict[str, Measurement] = {}

    def __call__(self, case: Case) -> tuple[Measurement, Measurement | None]:
        if case.peer is None:
            return self.measure(case.ours), None
        if case.peer.is_ours:
            return self.measure(case.ours), self.measure(case.peer)
        evidence = str(self._scratch / f"{hash(repr(case.ours))}.npz")
        ours = self.measure(case.ours, save=evidence)
        return ours, self.measure(case.peer, check=evidence)

    def measure(self, side: Side, **files: str) -> Measurement:
        """A side that is met again keeps its first times, and at most repeats its check."""
        key = repr((side.function, side.arguments))
        is_new = key not in self._measured
        if is_new or "check" in files or ("save" in files and not Path(files["save"]).exists()):
            seconds = (0 if self._quick else _SECONDS_A_SIDE) if is_new else None
            request = {"function": side.function, "arguments": side.arguments, "seconds": seconds}
            self._measured.setdefault(key, self._start(side, request | files))
        result = self._measured[key]
        return replace(result, cpu_s=result.cpu_s * side.scale, wall_s=result.wall_s * side.scale)

    def _start(self, side: Side, request: dict[str, Any]) -> Measurement:
        if self._quick:
            try:
                return measure(**request, avx2=self._avx2)
            except Disagreement as error:
                raise Failure(str(error)) from error
        tuning = {} if side.is_ours else _BEST_FOR_PEERS
        narrowing = _PYTORCH_ON_AVX2 if self._avx2 else {}
        child = subprocess.run(
            [sionna_python() if side.numpy2 else sys.executable, "-m", "benchmarks.measure"],
            input=json.dumps(request | {"avx2": self._avx2}),
            cwd=_ROOT,
            env=os.environ | tuning | narrowing,
            capture_output=True,
            text=True,
        )
        if child.returncode != 0:
            print(child.stderr, file=sys.stderr)
            causes = child.stderr.strip().splitlines() or [f"exit status {child.returncode}"]
            raise Failure(causes[-1])
        return Measurement(**json.loads(child.stdout.splitlines()[-1]))


@cache
def sionna_python() -> Path:
    """The Python of Sionna's environment, which is made on first use."""
    folder = _ROOT / "build" / "sionna"
    python, wanted = folder / "bin" / "python", Path(__file__).with_name("sionna-requirements.txt")
    installed = folder / wanted.name
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing Sionna in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-qr", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python
