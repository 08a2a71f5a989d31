"""The picture of a run."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .figures import saved_figure

_LABELS = {"loss": "training loss", "accuracy": "test accuracy", "test_error": "test error (RMSE)"}


def plot_training(metrics_path: Path, title: str, path: Path) -> None:
    """Draw the loss and the held-out score of a metrics file, if it holds any yet."""
    table = np.genfromtxt(metrics_path, delimiter=",", names=True, ndmin=1)
    columns = [name for name in _LABELS if name in (table.dtype.names or ())]
    if not columns or not len(table := table[np.isfinite(table[columns[0]])]):
        return
    with saved_figure(path, 4.8 * len(columns), 3.9) as figure:
        figure.suptitle(title, parse_math=False)
        panels = figure.subplots(1, len(columns), squeeze=False)[0]
        for axes, column in zip(panels, columns, strict=True):
            _draw(axes, table, column)


def _draw(axes: Axes, table: NDArray[Any], column: str) -> None:
    """One column, against rounds below and airtime above."""
    values = table[column]
    axes.plot(table["round"], values, marker="." if len(table) < 30 else "")
    axes.set(xlabel="round", ylabel=_LABELS[column])
    if column == "accuracy":
        axes.set_ylim(0, 1)
    elif 0 < 20 * values.min() < values.max():
        axes.set_yscale("log")
    if (round_ms := 1e3 * table["airtime_s"][-1] / table["round"][-1]) > 0:
        scales = (lambda rounds: rounds * round_ms, lambda ms: ms / round_ms)
        axes.secondary_xaxis("top", functions=scales).set_xlabel("airtime (ms)")
