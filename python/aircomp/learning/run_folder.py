"""What a run leaves behind: its settings, metrics, model and plot."""

import csv
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from safetensors.numpy import save

from .formats import FORMAT
from .training import Metrics, Training

_SETTINGS, _METRICS, _MODEL, _PLOT = (
    "settings.yaml",
    "metrics.csv",
    "model.safetensors",
    "training.png",
)
_WRITE_EVERY_S = 0.2


def numbered_folder(parent: Path, name: str) -> Path:
    """Make parent/name-1, or the first such folder that doesn't exist."""
    number = 1
    while True:
        try:
            (folder := parent / f"{name}-{number}").mkdir(parents=True)
        except FileExistsError:
            number += 1
        else:
            return folder


class RunFolder:
    """Writes a run as it goes. It refuses a folder that holds any of another run's files."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        if taken := [
            name for name in (_SETTINGS, _METRICS, _MODEL, _PLOT) if (path / name).exists()
        ]:
            raise FileExistsError(f"{path} already holds a run's {taken[0]}; choose another folder")
        with (path / _SETTINGS).open("x", encoding="utf-8") as file:
            header = {"format": FORMAT, "version": version("gr-aircomp")}
            yaml.safe_dump(header | dict(settings), file, sort_keys=False, allow_unicode=True)
        (path / _METRICS).touch(exist_ok=False)
        self._columns: list[str] = []
        self._written_at = 0.0
        self._unwritten: list[Metrics] = []

    def add(self, metrics: Metrics) -> None:
        """Add a round's row. Rows wait for the first evaluation, which names the columns."""
        self._unwritten.append(metrics)
        if time.monotonic() > self._written_at + _WRITE_EVERY_S and (
            self._columns or "loss" in metrics
        ):
            self._write_rows()

    def save(self, training: Training, title: str) -> None:
        """Write the model and the plot of the rounds so far."""
        self._write_rows()
        metadata = training.task.metadata() | {
            "format": str(FORMAT),
            "round": str(training.server.round),
        }
        (self.path / _MODEL).write_bytes(
            save(training.task.tensors(training.server.result), metadata)
        )
        if "loss" in self._columns:
            from .plot import plot_training  # Matplotlib is slow to import

            plot_training(self.path / _METRICS, title, self.path / _PLOT)

    def _write_rows(self) -> None:
        with (self.path / _METRICS).open("a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            if self._unwritten and not self._columns:
                self._columns = list(self._unwritten[-1])
                writer.writerow(self._columns)
            writer.writerows([row.get(name) for name in self._columns] for row in self._unwritten)
        self._unwritten.clear()
        self._written_at = time.monotonic()
