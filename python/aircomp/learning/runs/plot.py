"""The picture of a run."""

import csv
import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ...storage.figures import saved_figure
from ..arrays import Doubles

_MOST_POINTS = 5000
_LABELS = {"loss": "training loss", "accuracy": "test accuracy", "test_error": "test error (RMSE)"}


def plot_training(metrics_path: Path, title: str, path: Path) -> None:
    """Draw the loss and the held-out score of a metrics file, if it holds any yet."""
    if not (count := sum(1 for _ in _scored_rows(metrics_path))):
        return
    stride = math.ceil(count / _MOST_POINTS)
    rows = list(islice(_scored_rows(metrics_path), (count - 1) % stride, None, stride))
    table = {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}
    columns = [name for name in _LABELS if name in table]
    with saved_figure(path, 4.8 * len(columns), 3.9) as figure:
        figure.suptitle(title, parse_math=False)
        panels = figure.subplots(1, len(columns), squeeze=False)[0]
        for axes, column in zip(panels, columns, strict=True):
            _draw(axes, table, column)


def _scored_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open() as file:
        yield from (row for row in csv.DictReader(file) if any(map(row.get, _LABELS)))


def _draw(axes: Axes, table: dict[str, Doubles], column: str) -> None:
    """One column, against rounds below and airtime above."""
    values = table[column]
    axes.plot(table["round"], values, marker="." if len(values) < 30 else "")
    axes.set(xlabel="round", ylabel=_LABELS[column])
    if column == "accuracy":
        axes.set_ylim(0, 1)
    elif 0 < 20 * values.min() < values.max():
        axes.set_yscale("log")
    if (round_ms := 1e3 * table["airtime_s"][-1] / table["round"][-1]) > 0:
        scales = (lambda rounds: rounds * round_ms, lambda ms: ms / round_ms)
        axes.secondary_xaxis("top", functions=scales).set_xlabel("airtime (ms)")
