"""A run's metrics.csv."""

import csv
import fcntl
import io
import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from ..training import Metrics


class MetricsFile:
    """A header and a row a round, only ever extended by whole rows, by one process at a time."""

    def __init__(self, path: Path, columns: list[str]) -> None:
        self.path = path
        self._columns = columns
        self._lock: BinaryIO | None = None
        self._size = 0
        self._round = 0

    def lock(self) -> None:
        """Create the file if need be, and keep other runs from it until `unlock`."""
        if self._lock is None:
            lock = self.path.open("ab")
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                lock.close()
                raise FileExistsError(f"another run is writing to {self.path.parent}") from None
            self._lock = lock

    def unlock(self) -> None:
        if self._lock is not None:
            self._lock.close()
            self._lock = None

    def row(self, round_number: int) -> Metrics:
        """That round's stored metrics."""
        with self.path.open() as file:
            lines = [file.readline(), self._find(round_number)[0].decode()]
        return {name: float(cell) for name, cell in next(csv.DictReader(lines), {}).items() if cell}

    def keep(self, round_number: int) -> None:
        """Drop the rows after that round's. Those that stay keep their columns."""
        self._size, self._round = self._find(round_number)[1], round_number
        if round_number:
            with self.path.open() as file:
                self._columns = next(csv.reader(file))
        os.truncate(self.path, self._size)

    def extend(self, rows: list[Metrics], durably: bool) -> None:
        """Write the rows that aren't there yet, so that an interrupted call may be repeated."""
        self.lock()
        lines: list[Iterable[Any]] = [] if self._size else [self._columns]
        lines += [map(row.get, self._columns) for row in rows if row["round"] > self._round]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(lines)
        try:
            with self.path.open("r+b") as file:
                file.seek(self._size)
                size = self._size + file.write(text.getvalue().encode())
                if durably:
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            os.truncate(self.path, self._size)
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._size, self._round = size, int(rows[-1]["round"]) if rows else self._round

    def _find(self, round_number: int) -> tuple[bytes, int]:
        """That round's row, and the size of the file up to its end."""
        if round_number == 0:
            return b"", 0
        with self.path.open("rb") as file:
            row = next(islice(file, round_number, None), b"")
            if not (row.startswith(b"%d," % round_number) and row.endswith(b"\n")):
                raise ValueError(
                    f"{self.path} was changed: it lacks the row of round {round_number}"
                )
            return row, file.tell()
