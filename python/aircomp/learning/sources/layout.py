"""Where the table lies in a text file: its separator, its header and its columns."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mode

from .columns import plain
from .numerals import is_missing, is_number

Row = tuple[int, list[str]]
"""A line number, from 1, and the cells."""

# Commas and spaces also occur inside numbers, so they are tried last.
_SEPARATORS = "\t;|, "


def read_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are neither empty nor a `#` comment, with their cells stripped."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for raw_cells in reader:
            cells = list(map(str.strip, raw_cells))
            if any(cells) and not (cells[0].startswith("#") and _filled(cells) == 1):
                yield reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}; is a quote left open?") from error


def find_separator(lines: Sequence[str]) -> str:
    """The first separator that splits most of these opening lines."""
    for separator in _SEPARATORS:
        splits = [_filled(cells) > 1 for _, cells in read_rows(lines, separator)]
        if 2 * sum(splits) > len(splits):
            return separator
    raise ValueError("it holds no table of two or more columns")


@dataclass(frozen=True)
class Layout:
    """The data starts on `first_line`. `places` are the cells of a row that belong to the table.

    Where the columns are not `named` by a header, `names` are their numbers from 1.
    """

    first_line: int
    places: list[int]
    names: list[str]
    named: bool

    def cells_of(self, row: Row) -> list[str]:
        """The table's cells in a data row.

        Cells ahead of the table are the row labels that pandas and R write. No other may be left.
        """
        line, cells = row
        kept = [cells[place] for place in self.places if place < len(cells)]
        found = len(kept) + _filled(cells[self.places[0] :]) - _filled(kept)
        if not found == len(kept) == len(self.places):
            raise ValueError(
                f"line {line} has {found} cells that don't match the {len(self.places)} columns"
            )
        return kept


def find_layout(rows: Sequence[Row], target: str | None) -> Layout:
    """The layout that a file's opening rows show."""
    usual = mode(_filled(cells) for _, cells in rows if _filled(cells) > 1)
    start = next(index for index, (_, cells) in enumerate(rows) if not _is_title(cells, usual))
    (line, top), body = rows[start], [cells for _, cells in rows[start + 1 :]]
    if not body:
        raise ValueError(f"no rows follow line {line}")

    if not _is_header(top, body[0], target):
        places = sorted({place for cells in (top, *body) for place in _filled_places(cells)})
        names = [str(number + 1) for number in range(len(places))]
        return Layout(line, places, names, named=False)

    places = _filled_places(top)
    names = [top[place] for place in places]
    return Layout(line + 1, places, names, named=True)


def _is_title(cells: list[str], usual: int) -> bool:
    short = _filled(cells) < max(2, usual - 1)
    return short and not all(is_number(cell) for cell in cells if cell)


def _is_header(top: list[str], below: list[str], target: str | None) -> bool:
    words = [not is_number(cell) and not is_missing(cell) for cell in top]
    above_numbers = [word for word, cell in zip(words, below, strict=False) if is_number(cell)]
    if 2 * sum(above_numbers) > len(above_numbers):
        return True
    if target and any(w and plain(c) == plain(target) for w, c in zip(words, top, strict=True)):
        return True
    # pandas names unnamed columns 0, 1, 2, ...
    filled = [cell for cell in top if cell]
    counts_up = len(filled) > 2 and filled == list(map(str, range(len(filled))))
    return counts_up or not any(map(is_number, top))


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _filled_places(cells: list[str]) -> list[int]:
    return [place for place, cell in enumerate(cells) if cell]
