"""The numbers and labels in a CSV or TSV file."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import NamedTuple, TextIO

import numpy as np

from ..arrays import Doubles
from .bulk import is_bare_number, split_columns
from .columns import MAX_MAGNITUDE, check_size, first_unusable, tidy, warn
from .layout import find_layout
from .numerals import DecimalMark, decimal_mark, is_missing, is_number, marks_that_read, parse_value
from .rows import Line, Row, end_of_file, find_separator, read_rows

_OPENING_LINES = 200
_BLOCK_CELLS = 200_000
_SUMMARY_ROWS = 5
_LEAST_SUMMED_ROWS = 8  # fewer may add up to a real row by chance


class _Block(NamedTuple):
    """Some rows' lines, their (rows, places) numbers and their text columns."""

    lines: Sequence[int]
    values: Doubles
    texts: list[list[str]]


@dataclass(frozen=True)
class _Request:
    """The columns to read. NumPy reads the `bare` ones, which are places in a whole row."""

    numbers: Sequence[int]
    texts: Sequence[int]
    mark: DecimalMark
    bare: set[int]


class TextTable:
    """The table in a seekable text file. A ValueError names the line and column at fault.

    `heading`, a column's name, helps to tell a header from a row of data.
    """

    def __init__(self, file: TextIO, heading: str | None = None) -> None:
        self._file = file
        self._switched_off: set[int] = set()
        lines = list(islice((line for line in self._lines() if line[1].strip()), _OPENING_LINES))
        self._separator = find_separator(lines, heading)
        rows = list(islice(read_rows(self._lines(), self._separator), _OPENING_LINES))
        self._layout = find_layout(rows, heading)
        self.names, self.named = self._layout.names, self._layout.named
        check_size(1, len(self.names))
        self._opening = list(islice(self._rows(self._data_lines()), _OPENING_LINES))

    def opening(self, place: int) -> list[str]:
        """A column's first cells."""
        return [row.cells[place] for row in self._opening]

    def read(
        self, number_places: Sequence[int], text_places: Sequence[int]
    ) -> tuple[Sequence[int], Doubles, list[list[str]], DecimalMark]:
        """Each row's line, the (rows, places) numbers, each text column, and the decimal mark."""
        mark = self._decimal_mark(number_places)
        bare = {
            self._layout.places[place]
            for place in number_places
            if all(is_bare_number(cell, mark) for cell in self.opening(place))
        }
        lines, numbers, tidied = array("q"), array("d"), cache(tidy)
        texts: list[list[str]] = [[] for _ in text_places]
        for block in self._blocks(_Request(number_places, text_places, mark, bare)):
            lines.extend(block.lines)
            check_size(len(lines), len(self.names))
            numbers.frombytes(block.values.tobytes())
            for column, cells in zip(texts, block.texts, strict=True):
                column.extend(map(tidied, cells))

        values = np.frombuffer(numbers).reshape(len(lines), len(number_places))
        if off := self._switched_off:
            warn(f"rows that start with # are left out: {len(off):,}, from line {min(off)} on")
        if (end := _first_total(values)) is not None:
            warn(f"line {lines[end]} holds the sums of the rows above, so the table ends before it")
            lines, values, texts = lines[:end], values[:end], [column[:end] for column in texts]
        for place, column in zip(text_places, texts, strict=True):
            _check_labels(column, lines, self.names[place])
        return lines, values, texts, mark

    def _lines(self) -> Iterator[Line]:
        self._file.seek(0)
        return enumerate(self._file, 1)

    def _data_lines(self) -> Iterator[Line]:
        return islice(self._lines(), self._layout.first_line - 1, None)

    def _rows(self, lines: Iterable[Line], later: Iterable[Line] = ()) -> Iterator[Row]:
        """The data rows, each with exactly the table's cells."""
        for row in read_rows(lines, self._separator, chain(later, end_of_file())):
            if not self._layout.pattern.is_comment(row):
                yield Row(row.line, row.text, self._layout.cells_of(row))
            elif len(row.cells) == self._layout.pattern.width and any(map(is_number, row.cells)):
                self._switched_off.add(row.line)

    def _decimal_mark(self, places: Sequence[int]) -> DecimalMark:
        points_may_group = self._separator in ";\t"
        if not any(len(marks_that_read(c)) == 1 for p in places for c in set(self.opening(p))):
            # Every cell might be searched in vain, so look for a sign of a decimal comma first.
            comma = '"' if self._separator == "," else ","  # a cell has its separator in quotes
            group = re.compile(r"\." if points_may_group else r"\.\d{3}\.")
            if not any(comma in text or group.search(text) for _, text in self._data_lines()):
                return "."
        rows = self._rows(self._data_lines())
        return decimal_mark(
            ((row.line, [row.cells[place] for place in places]) for row in rows),
            points_may_group=points_may_group,
        )

    def _blocks(self, request: _Request) -> Iterator[_Block]:
        lines = self._data_lines()
        while block := list(islice(lines, 1 + _BLOCK_CELLS // self._layout.pattern.width)):
            try:
                read = self._read_at_once(block, request)
            except ValueError:
                read = None
            yield read or self._read_by_rows(self._rows(block, lines), request)

    def _read_at_once(self, block: list[Line], request: _Request) -> _Block | None:
        """None, or a ValueError, unless each line is empty or a faultless row of data."""
        places, width = self._layout.places, self._layout.pattern.width
        if self._separator == " " and self._opening[0].text.endswith(" \n"):
            width -= 1  # NumPy sees no cell after a closing space
        lines, texts = zip(*(line for line in block if not line[1].isspace()), strict=True)
        columns = split_columns(texts, self._separator, request.mark, width, request.bare)
        columns += [[""] * len(lines)] * (places[-1] + 1 - width)
        if 0 not in request.bare and any(cell.startswith("#") for cell in columns[0]):
            return None
        if any(any(columns[place]) for place in set(range(places[0], width)).difference(places)):
            return None
        parse = cache(lambda cell: parse_value(cell, request.mark))
        numbers = [
            columns[place] if place in request.bare else list(map(parse, columns[place]))
            for place in (places[number] for number in request.numbers)
        ]
        values = np.array(numbers, float).T  # None becomes NaN
        if first_unusable(values) is not None:
            return None
        return _Block(lines, values, [list(columns[places[text]]) for text in request.texts])

    def _read_by_rows(self, block: Iterable[Row], request: _Request) -> _Block:
        rows, names = list(block), [self.names[place] for place in request.numbers]
        numbers = [
            _numbers(row.line, [row.cells[place] for place in request.numbers], names, request.mark)
            for row in rows
        ]
        values = np.array(numbers, float).reshape(len(rows), len(names))
        if (index := first_unusable(values)) is not None:
            cause = f"{values[index]} is not a number within ±{MAX_MAGNITUDE:g}"
            raise fault(rows[index[0]].line, names[index[1]], cause)
        texts = [[row.cells[place] for row in rows] for place in request.texts]
        hashed = [row for row in rows if row.text.startswith("#") and row.cells[0] != "#"]
        if hashed and 2 * len(hashed) < len(rows):
            line, _, cells = hashed[0]
            warn(f"line {line}: {cells[0]!r} is read as data; if the line is a comment, remove it")
        return _Block([row.line for row in rows], values, texts)


def fault(line: int, column: str, cause: str) -> ValueError:
    return ValueError(f"line {line}, column {column}: {cause}")


def _numbers(line: int, cells: list[str], names: list[str], mark: DecimalMark) -> list[float]:
    if mark == ".":
        with suppress(ValueError):  # ten times quicker, and enough for most rows
            return list(map(float, cells))
    numbers = []
    for name, cell in zip(names, cells, strict=True):
        if is_missing(cell):
            advice = "fill it in, remove the row, or `ignore` the column"
            raise fault(line, name, f"a value is missing; {advice}")
        if (number := parse_value(cell, mark)) is None:
            raise fault(line, name, f"{cell!r} is not a number like 1{mark}5")
        numbers.append(number)
    return numbers


def _check_labels(cells: list[str], lines: Sequence[int], name: str) -> None:
    labels = dict.fromkeys(cells)
    for label in labels:
        if is_missing(label) and not (label == "-" and "+" in labels):
            advice = f"; if {label!r} is a label, rename it" if label else ""
            cause = f"the label is missing; fill it in or remove the row{advice}"
            raise fault(lines[cells.index(label)], name, cause)


def _first_total(values: Doubles) -> int | None:
    """The first of the closing rows that sums those above it, in whatever language it says so."""
    whole = values.sum(axis=0)
    for end in range(max(len(values) - _SUMMARY_ROWS, _LEAST_SUMMED_ROWS), len(values)):
        row, above = values[end], whole - values[end:].sum(axis=0)
        sums = np.isclose(row, above, rtol=0.01, atol=0) & (row != 0)  # cells are rounded for show
        # Each step of a doubling series is nearly such a sum too.
        if sums.mean() > 0.5 and (sums & (abs(row) > 2 * abs(values[:end]).max(axis=0))).any():
            return end
    return None
