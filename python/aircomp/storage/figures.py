"""Saving a figure."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure

from .atomic import write_atomically


@contextmanager
def saved_figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of that size in inches, saved as a PNG at the end of the block."""
    figure = Figure(figsize=(width, height), layout="constrained")
    yield figure
    for axes in figure.axes:
        if axes.lines:
            axes.grid(alpha=0.3)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    write_atomically(path, image.getvalue())
