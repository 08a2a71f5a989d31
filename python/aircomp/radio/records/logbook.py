"""Where a server's diagnostics and recordings go."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bursts.reception import Reception
from ..settings import RadioSettings

Row = dict[str, Any]
Observer = Callable[[str, list[Row]], None]
"""Is given a table's name and its new rows."""


class Logbook:
    """Appends to tables in `out`, so that a restarted server goes on where it was."""

    def __init__(
        self,
        settings: RadioSettings,
        out: str | Path | None,
        record: bool,
        observer: Observer | None,
    ) -> None:
        out = Path(out).expanduser() if out else None
        self.out, self._observer = out, observer
        self._recorder = None
        if out:
            out.mkdir(parents=True, exist_ok=True)
        if record:
            if not out:
                raise ValueError("`record` needs a folder, `out`")
            from .recording import Recorder  # sigmf is slow to import

            self._recorder = Recorder(out / "recording", settings)

    def add(self, table: str, rows: list[Row]) -> None:
        if self.out:
            with (self.out / f"{table}.csv").open("a", newline="", encoding="utf-8") as file:
                writer = csv.writer(file, lineterminator="\n")
                if file.tell() == 0:
                    writer.writerow(rows[0])
                writer.writerows(map(_spell, row.values()) for row in rows)
        if self._observer:
            self._observer(table, rows)

    def record(self, reception: Reception, aggregate: NDArray[np.float32]) -> None:
        if self._recorder:
            self._recorder.add(reception, aggregate)


def _spell(value: Any) -> Any:
    return f"{value:.6g}" if isinstance(value, float) else value
