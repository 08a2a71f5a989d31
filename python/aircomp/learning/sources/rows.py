"""Lines of text as rows of cells."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from .columns import plain
from .numerals import is_number, is_value

Line = tuple[int, str]
"""A line's number, from 1, and its text."""

# Commas and spaces also occur inside numbers, so they are tried last.
_SEPARATORS = "\t;|, "


class Row(NamedTuple):
    """Stripped cells, with the number and text of the line on which they start."""

    line: int
    text: str
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def hashed(self) -> bool:
        return self.cells[0].startswith("#")

    def names(self, column: str | None) -> bool:
        """Whether a cell is this column's name."""
        if not column or is_number(column):
            return False
        return plain(column) in map(plain, self.cells)


def read_rows(lines: Iterable[Line], separator: str, later: Iterable[Line] = ()) -> Iterator[Row]:
    """The rows that hold more than a `#` cell. A quoted cell may run on into the `later` lines."""
    lines = iter(lines)
    for line, text in lines:
        # A quote in a comment must not swallow the rows below.
        below = () if _is_prose(text) else (more for _, more in chain(lines, later))
        reader = csv.reader(chain([text], below), delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise ValueError(f"line {line}: {error}; is a quote left open?") from error
        row = Row(line, text, list(map(str.strip, cells)))
        if row.filled and (row.filled > 1 or not row.hashed):
            yield row


def end_of_file() -> Iterator[Line]:
    """The last of the `later` lines, which only a quote that is never closed can reach."""
    yield from ()
    raise csv.Error("the file ends inside a cell")


def without_prose(rows: Iterable[Row]) -> list[Row]:
    """The rows that don't start with `# `, unless no table is left without those."""
    rows = list(rows)
    others = [row for row in rows if not _is_prose(row.text)]
    return others if len(others) > 1 else rows


def find_separator(lines: Sequence[Line], target: str | None) -> str:
    """The first separator that splits most of these opening lines.

    One that only splits a text cell lays bare neither the target's name nor numbers, and gives way.
    """
    merits = {}
    for separator in _SEPARATORS:
        rows = without_prose(read_rows(lines, separator))
        # A tab or a space after a comma is padding.
        split = [row for row in rows if row.filled > 1 and not row.cells[0].endswith(",")]
        if 2 * len(split) > len(rows):
            with_numbers = sum(any(map(is_value, row.cells)) for row in split)
            named = any(row.names(target) for row in split if not any(map(is_number, row.cells)))
            merits[separator] = (named, 2 * with_numbers >= len(split))
    if not merits:
        raise ValueError("it holds no table of two or more columns")
    return max(merits, key=merits.__getitem__)


def _is_prose(text: str) -> bool:
    return text.lstrip().startswith("# ")
