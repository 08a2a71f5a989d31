"""Times one side. As a program, it reads a request as JSON and prints the measurement."""

import json
import re
import resource
import sys
import time
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .job import Job

_LONG_RUN = 3


@dataclass(frozen=True)
class Measurement:
    """The quickest run, and the process's memory.

    Attributes:
        peak_mib: the most that was resident, with the interpreter, libraries and inputs.
        added_mib: how much of that came after the set-up.
    """

    cpu_s: float
    wall_s: float
    peak_mib: float
    added_mib: float


def measure(
    function: str,
    arguments: dict[str, Any],
    seconds: float | None,
    avx2: bool,
    save: str = "",
    check: str = "",
) -> Measurement:
    """Repeat a job for about so many seconds, if any; then save its evidence, or check some.

    `function` is a dotted path within this package. `avx2` holds our kernels to that.
    """
    if function.startswith("ours."):
        from gnuradio import aircomp  # not there in Sionna's environment

        aircomp.use_simd_target("AVX2" if avx2 else aircomp.simd_targets()[0])
    module, name = function.rsplit(".", 1)
    job: Job = getattr(import_module(f".{module}", __package__), name)(**arguments)

    before_mib = _peak_mib()
    cpu_s, wall_s = (0.0, 0.0) if seconds is None else _quickest(job, seconds)
    peak_mib = _peak_mib()
    if save:
        np.savez(save, **job.evidence())
    if check and job.check:
        with np.load(check) as evidence:
            job.check(dict(evidence))
    return Measurement(cpu_s, wall_s, peak_mib, peak_mib - before_mib)


def _quickest(job: Job, seconds: float) -> tuple[float, float]:
    """A first run warms caches and plans, so it stands alone only if it is long."""
    runs = [_time(job)]
    while sum(wall_s for _, wall_s in runs) < seconds * (_LONG_RUN if len(runs) == 1 else 1):
        runs.append(_time(job))
    cpu_s, wall_s = np.min(runs, axis=0) / job.count
    return float(cpu_s), float(wall_s)


def _time(job: Job) -> tuple[float, float]:
    cpu_s, wall_s = _cpu_s(), time.perf_counter()
    job.run()
    return _cpu_s() - cpu_s - job.overhead_s(), time.perf_counter() - wall_s


def _cpu_s() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _peak_mib() -> float:
    """getrusage() would start from the peak of the process that started this one."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


if __name__ == "__main__":
    print(json.dumps(asdict(measure(**json.load(sys.stdin)))))
