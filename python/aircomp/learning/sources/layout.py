"""Where the table lies among a text file's rows: its header, its columns, and what is no data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from .columns import USUAL_TARGETS, warn
from .numerals import is_missing, is_number, is_value, is_word
from .rows import Row, without_prose

_TAG = re.compile("#(?! )")
_INFINITY = re.compile("(?i)[-+−]?inf(inity)?")


class Pattern:
    """What a file's data rows look like, judged by its opening rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        rows = [row for row in without_prose(rows) if row.filled > 1] or rows
        lower = rows[len(rows) // 2 :]  # clear of titles and the header
        self.filled = mode(row.filled for row in rows)
        self.width = mode(len(row.cells) for row in lower)
        full = [row.cells for row in lower if len(row.cells) == self.width]
        self._number_places = [
            place
            for place, column in enumerate(zip(*full, strict=True))
            if 2 * sum(map(is_number, column)) > len(column)
        ]
        self._first_cells = {_shape(row.cells[0]) for row in rows if not row.hashed}
        self._mostly_hashed = 2 * sum(row.hashed for row in lower) > len(lower)

    def is_title(self, row: Row) -> bool:
        short = row.filled < max(2, self.filled - 1)
        return short and not all(is_number(cell) for cell in row.cells if cell)

    def is_data(self, row: Row) -> bool:
        """Whether the row has numbers where others do, and no word there."""
        cells = self._number_cells(row)
        return not any(map(is_word, cells)) and (not cells or any(map(is_number, cells)))

    def is_heading(self, row: Row) -> bool:
        """Whether the row has no number, and a word where others have one."""
        return any(map(is_word, self._number_cells(row))) and not any(map(is_value, row.cells))

    def is_comment(self, row: Row) -> bool:
        """A `#` starts prose, or a row that is switched off. It also starts #1, #N/A and DTMF."""
        if not row.hashed or any("\n" in cell for cell in row.cells[1:]):
            return False
        if self._mostly_hashed and not row.text.startswith("# "):
            return False
        if (rest := row.cells[0].lstrip("# ")) and _shape(rest) in self._first_cells:
            return True
        if len(row.cells) < self.width or any(row.cells[self.width :]):
            return True
        words = [is_word(cell) for cell in self._number_cells(row) if not _TAG.match(cell)]
        return any(words) and 2 * sum(words) >= len(words)

    def _number_cells(self, row: Row) -> list[str]:
        return [row.cells[place] for place in self._number_places if place < len(row.cells)]


@dataclass(frozen=True)
class Layout:
    """The data starts on `first_line`. `places` are the cells of a row that belong to the table.

    Where the columns are not `named` by a header, `names` are their numbers from 1.
    """

    pattern: Pattern
    first_line: int
    places: list[int]
    names: list[str]
    named: bool

    def cells_of(self, row: Row) -> list[str]:
        """The table's cells in a data row.

        Cells ahead of the table are the row labels that pandas and R write. No other may be left.
        Named last cells that most rows lack, such as notes, are empty.
        """
        cells = row.cells
        if self.named and len(cells) >= self.pattern.width:
            cells = cells + [""] * (self.places[-1] + 1 - len(cells))
        kept = [cells[place] for place in self.places if place < len(cells)]
        found = len(kept) + _filled(cells[self.places[0] :]) - _filled(kept)
        if not found == len(kept) == len(self.places):
            raise ValueError(
                f"line {row.line} has {found} cells that don't match the {len(self.places)} columns"
            )
        return kept


def find_layout(rows: Sequence[Row], target: str | None) -> Layout:
    """The layout that a file's opening rows show."""
    pattern = Pattern(rows)
    table = [row for row in rows if not pattern.is_comment(row)]
    start = next((index for index, row in enumerate(table) if not pattern.is_title(row)), 0)
    if len(table := table[start:]) < 2:
        raise ValueError(f"no rows follow line {(table or rows)[-1].line}")

    headers = _headers(table, pattern, target)
    body = [row for row in table if not headers or row.line > headers[-1].line]
    if not body:
        raise ValueError(f"no rows follow line {table[-1].line}")
    places = sorted({place for row in body for place in _filled_places(row.cells)})
    comments = [row for row in rows if row.line < body[0].line and row.hashed]
    commented = _commented_headers(comments, body[0], places, target)
    if not (candidates := commented + headers):
        names = [str(number + 1) for number in range(len(places))]
        return Layout(pattern, body[0].line, places, names, named=False)

    header = max(candidates, key=lambda row: _merit(row, pattern, target))
    match [row for row in headers if row.line > header.line]:
        case [units] if not any(_INFINITY.fullmatch(cell) for cell in units.cells):
            warn(
                f"line {units.line} holds no number, and is left out as units: {units.text.strip()}"
            )
        case [first, *_]:  # data, whose faults are to be named
            body = [row for row in table if row.line >= first.line]
    return _named_layout(header, body, pattern)


def _named_layout(header: Row, body: list[Row], pattern: Pattern) -> Layout:
    places = _filled_places(header.cells)
    names = [header.cells[place] for place in places]
    # R's write.table puts quoted row names first, and no cell above them.
    longer = all(row.text.startswith('"') and len(row.cells) == len(names) + 1 for row in body)
    if longer and len(header.cells) == len(names) and all(row.cells[-1] for row in body):
        places = list(range(1, len(names) + 1))
    for row in body if places[0] else ():
        if is_number(cell := row.cells[0]) and not cell.isdecimal():
            warn(
                f"line {row.line}: {cell!r} is in a first column with no name, which is left out"
                " as row labels; name the column to keep it"
            )
            break
    return Layout(pattern, body[0].line, places, names, named=True)


def _headers(table: list[Row], pattern: Pattern, target: str | None) -> list[Row]:
    """The rows of words above the data: an instrument's settings, the names, and their units."""
    top, *others = table
    headers = [top] if _is_header(top, others[0], target) else []
    if headers or not pattern.is_data(top):
        for row in others:
            if pattern.is_data(row):
                return headers
            has_gaps = any(cell and is_missing(cell) for cell in row.cells)
            if pattern.is_heading(row) or (row.names(target) and not has_gaps):
                headers.append(row)
    return headers[:1]


def _commented_headers(
    comments: list[Row], below: Row, places: list[int], target: str | None
) -> list[Row]:
    """The comments that have a name for each column, as np.savetxt writes a header."""
    # Where spaces separate, the # is a cell of its own, and any sentence is a row of words.
    shifted = [
        row._replace(cells=row.cells[1:])
        for row in comments
        if row.cells[0] == "#" and (row.names(target) or not any(map(is_number, row.cells)))
    ]
    return [
        row
        for row in comments + shifted
        if set(places) <= set(_filled_places(row.cells))
        and not any(row.cells[len(below.cells) :])
        and _is_header(row, below, target)
    ]


def _is_header(top: Row, below: Row, target: str | None) -> bool:
    pairs = zip(top.cells, below.cells, strict=False)
    above_numbers = [is_word(upper) for upper, lower in pairs if is_number(lower)]
    if 2 * sum(above_numbers) > len(above_numbers) or top.names(target):
        return True
    # pandas names unnamed columns 0, 1, 2, ...
    filled = [cell for cell in top.cells if cell]
    counts_up = len(filled) > 2 and filled == list(map(str, range(len(filled))))
    return counts_up or not any(map(is_number, top.cells))


def _merit(header: Row, pattern: Pattern, target: str | None) -> tuple[bool, bool, int, int]:
    """Of several headers, the best names the target, is no comment, is complete and comes last."""
    has_target = any(map(header.names, [target] if target else USUAL_TARGETS))
    is_bare = not header.text.lstrip().startswith("#")
    return has_target, is_bare, min(header.filled, pattern.filled), header.line


def _shape(cell: str) -> str:
    """What S1 has in common with S99, and one number or date with another."""
    return "0" if is_number(cell) else re.sub(r"\d+", "0", cell)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _filled_places(cells: list[str]) -> list[int]:
    return [place for place, cell in enumerate(cells) if cell]
