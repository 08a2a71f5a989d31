"""What every reproduction is given, and what it leaves."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..points import Point, Progress, run_points


@dataclass
class Report:
    """Collects a reproduction's figures and numbers in a folder."""

    out: Path
    quick: bool
    """Whether to run the short form, which shows that all works but not the paper's numbers."""
    data: Path | None
    """The user's copy of the paper's data."""
    progress: Progress
    scheduler: str | None = None
    """The address of a Dask scheduler, to use instead of the local cores."""
    rows: list[tuple[str, float | str | None, float | str]] = field(default_factory=list)

    def compute(self, work: Callable[..., Any], points: Iterable[Point]) -> list[Any]:
        """`work(**point)` for each point, as `run_points` does it, kept in this folder."""
        return run_points(work, points, self.out / "points", self.progress, self.scheduler)

    def add(self, quantity: str, paper: float | str | None, measured: float | str) -> None:
        """Add a row to results.csv. `paper` is None where the paper gives no value."""
        self.rows.append((quantity, paper, measured))

    @contextmanager
    def figure(self, name: str, width: float = 6.4, height: float = 4.0) -> Iterator[Figure]:
        """A figure of that size in inches, saved as NAME.png at the end of the block."""
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        for axes in figure.axes:
            if axes.lines:
                axes.grid(alpha=0.3)
        figure.savefig(self.out / f"{name}.png", dpi=110)

    def table(self) -> list[list[str]]:
        """The rows as text, under their header."""
        return [["quantity", "paper", "measured"], *([*map(_text, row)] for row in self.rows)]

    def save(self) -> None:
        with (self.out / "results.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(self.table())


def _text(value: float | str | None) -> str:
    return "" if value is None else value if isinstance(value, str) else f"{value:.6g}"
