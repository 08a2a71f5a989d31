"""The runner of independent points, and means over them."""

import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest
from gnuradio.aircomp.experiments.points import PointsFailed, result_path, run_points
from gnuradio.aircomp.experiments.statistics import mean_interval
from point_jobs import powers
from support.processes import ENVIRONMENT, run_program


@pytest.fixture
def run(tmp_path):
    """Runs `powers` for some bases. `run.counts()` tells how often each was computed."""
    trail = tmp_path / "trail"

    def run(*bases, progress=lambda *_: None):
        points = [{"base": base, "trail": trail} for base in bases]
        return run_points(powers, points, tmp_path / "points", progress)

    run.counts = lambda: Counter(trail.read_text().splitlines())
    run.path = lambda base: result_path(powers, {"base": base, "trail": trail}, tmp_path / "points")
    return run


def test_results_come_in_order_and_each_is_computed_once(run):
    shown = []
    first = run(3.0, 0.5, 3.0, progress=lambda done, total, _: shown.append((done, total)))
    assert first == [{"powers": [1, base, base**2]} for base in (3, 0.5, 3)]
    assert shown == [(0, 2), (1, 2), (2, 2)]
    assert run(2.0, 0.5, 3.0)[1:] == first[1:]
    assert run.counts() == {"3.0": 1, "0.5": 1, "2.0": 1}


def test_a_damaged_result_is_computed_again(run):
    expected = run(2.0)
    run.path(2.0).write_bytes(run.path(2.0).read_bytes()[:-9])
    assert run(2.0) == expected


def test_failures_and_dead_workers_lose_no_other_point(run):
    with pytest.raises(PointsFailed, match="2 of 5 points failed") as failed:
        run("crash", 2.0, "refuse", "crash once", 3.0)
    assert "base=refuse: no such base" in str(failed.value)
    assert "base=crash: its worker died" in str(failed.value)
    assert run(2.0, "crash once", 3.0) == [failed.value.results[index] for index in (1, 3, 4)]
    assert run.counts() == {"crash": 2, "2.0": 1, "refuse": 1, "crash once": 2, "3.0": 1}


def script(folder, guard):
    path = folder / "script.py"
    path.write_text(f"""
import pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
sys.path.append({str(Path(__file__).parent)!r})
from gnuradio.aircomp.experiments.points import run_points
from point_jobs import wait_for_ever
folder = pathlib.Path(__file__).parent
if {guard}:
    run_points(wait_for_ever, [{{"folder": folder}}], folder, print)
""")
    return path


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent(tmp_path, ending):
    command = [sys.executable, script(tmp_path, "__name__ == '__main__'")]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as parent:
        while not (started := list(tmp_path.glob("*.pid"))):
            assert parent.poll() is None
            time.sleep(0.02)
        worker = psutil.Process(int(started[0].stem))
        parent.send_signal(ending)
    assert not psutil.wait_procs([worker], timeout=30)[1] or worker.status() == "zombie"


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    assert "no worker process starts" in run_program(sys.executable, script(tmp_path, True)).stderr


@pytest.mark.parametrize("count", [2, 5, 30])
def test_the_interval_holds_the_true_mean_95_times_in_100(count):
    trials = 20_000
    mean, margin = mean_interval(np.random.default_rng(count).normal(3, 2, (count, trials)))
    held = np.mean(np.abs(mean - 3) < margin)
    assert held == pytest.approx(0.95, abs=4 * np.sqrt(0.95 * 0.05 / trials))


def test_one_sample_has_no_interval():
    mean, margin = mean_interval([[1.0, 2.0]])
    assert mean.tolist() == [1, 2]
    assert np.isnan(margin).all()
