"""The picture of a run."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

_LABELS = {"loss": "training loss", "accuracy": "test accuracy", "test_error": "test error (RMSE)"}


def plot_training(metrics_path: Path, title: str, path: Path) -> None:
    """Draw the loss and the held-out score of a metrics file against rounds and airtime."""
    table = np.genfromtxt(metrics_path, delimiter=",", names=True, ndmin=1)
    table = table[np.isfinite(table["loss"])]
    columns = [name for name in _LABELS if name in (table.dtype.names or ())]
    round_ms = 1e3 * table["airtime_s"][-1] / table["round"][-1]

    figure = Figure(figsize=(4.8 * len(columns), 3.9), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for axes, column in zip(np.atleast_1d(figure.subplots(1, len(columns))), columns, strict=True):
        values = table[column]
        axes.plot(table["round"], values, marker="." if len(table) < 30 else "")
        axes.set(xlabel="round", ylabel=_LABELS[column])
        axes.grid(alpha=0.3)
        if column == "accuracy":
            axes.set_ylim(0, 1)
        elif 0 < 20 * values.min() < values.max():
            axes.set_yscale("log")
        if round_ms > 0:
            scales = (lambda rounds: rounds * round_ms, lambda ms: ms / round_ms)
            axes.secondary_xaxis("top", functions=scales).set_xlabel("airtime (ms)")
    figure.savefig(path, dpi=120)
