"""Training rounds, the network's gradients, and the command line."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from gnuradio import aircomp
from gnuradio.aircomp.learning.tasks import make_task

from ..inputs import regression
from ..job import Array, Evidence, Job

_EXAMPLE_ROUNDS = 50


def lasso(devices: int, features: int, rows: int, rounds: int, **steps: float) -> Job:
    """Every round is evaluated, as by default. Only reading the data is left untimed."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "table.npz")
        inputs, targets = regression(devices * rows * 5 // 4, features)  # a fifth is held out
        np.savez(table, X=inputs, y=targets)
        learning = {"devices": devices, "averaging": "none", **steps}
        task = make_task(aircomp.LearningSettings(task="lasso", data=table, target="y", **learning))

    def train(rounds: int, **channel: Any) -> Array:
        history = aircomp.train(task=task, scheme="sgma", rounds=rounds, **learning, **channel)
        return np.array([metrics["loss"] for metrics in history])

    def evidence() -> Evidence:
        return {
            "inputs": task.train.inputs,
            "targets": task.train.targets,
            "ideal": train(_EXAMPLE_ROUNDS, channel="awgn", snr_db=None),
            "faded": train(_EXAMPLE_ROUNDS, channel="flat"),
        }

    return Job(lambda: train(rounds, channel="flat"), rounds, evidence=evidence)


def gradients(devices: int, batch: int, data: str, precision: str) -> Job:
    def mnist(**sizes: int) -> Any:
        settings = {"task": "mnist", "data": data, "batch": batch, "precision": precision}
        return make_task(aircomp.LearningSettings(**settings, **sizes))

    def evidence() -> Evidence:
        single = mnist(devices=1, samples=batch)  # so that the batch is all of its rows
        return {
            "images": single.train.inputs,
            "labels": single.train.targets,
            "model": single.initial(),
            "gradient": single.gradients(single.initial(), 1, range(1))[0],
        }

    task = mnist(devices=devices)
    model = task.initial()
    return Job(lambda: task.gradients(model, 1, range(devices)), evidence=evidence)


def command_help() -> Job:
    command = [str(Path(sys.executable).with_name("aircomp")), "--help"]
    return Job(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
