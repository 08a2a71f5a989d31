"""CSV and TSV files."""

import logging
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles
from ..dataset import Dataset
from .columns import (
    MAX_MAGNITUDE,
    check_size,
    find_roles,
    first_unusable,
    labelled,
    listed,
    tidy,
    with_owners,
)
from .layout import Row, find_layout, find_separator, read_rows
from .numerals import DecimalMark, decimal_mark, is_missing, is_number, parse_number

_OPENING_LINES = 200
_LARGEST_LABEL = 1e15  # longer serial numbers would merge as floats
_TRUTHS = {"false": 0.0, "true": 1.0}
_ROW_LABEL = re.compile(r"(?i:(.*[ _.-])?id|index|unnamed: 0|date|timestamp)|.*[a-z]I[dD]")


class TextTable:
    """The table in a seekable text file. A ValueError names the line and column at fault.

    `heading`, a column's name, helps to tell a header from a row of data.
    """

    def __init__(self, file: TextIO, heading: str | None = None) -> None:
        self._file = file
        self._separator = find_separator(list(islice(filter(str.strip, file), _OPENING_LINES)))
        self._layout = find_layout(list(islice(self._all_rows(), _OPENING_LINES)), heading)
        self.names, self.named = self._layout.names, self._layout.named
        check_size(1, len(self.names))

    def rows(self) -> Iterator[Row]:
        """The data rows, each with exactly the table's cells."""
        for line, cells in self._all_rows():
            if line >= self._layout.first_line:
                yield line, self._layout.cells_of((line, cells))

    def read(
        self, number_places: Sequence[int], text_places: Sequence[int]
    ) -> tuple[list[int], Doubles, list[list[str]], DecimalMark]:
        """Each row's line, the (rows, places) numbers, each text column, and the decimal mark."""
        mark = decimal_mark(
            (line, cells[place]) for line, cells in self.rows() for place in number_places
        )
        names = [self.names[place] for place in number_places]
        lines, numbers = [], array("d")
        texts: list[list[str]] = [[] for _ in text_places]
        for line, cells in self.rows():
            lines.append(line)
            check_size(len(lines), len(cells))
            numbers.extend(_numbers(line, [cells[place] for place in number_places], names, mark))
            for column, place in zip(texts, text_places, strict=True):
                if is_missing(cells[place]):
                    cause = "the label is missing; fill it in or remove the row"
                    raise fault(line, self.names[place], cause)
                column.append(tidy(cells[place]))

        values = np.frombuffer(numbers).reshape(len(lines), len(names))
        if (index := first_unusable(values)) is not None:
            cause = f"{values[index]} is not a number within ±{MAX_MAGNITUDE:g}"
            raise fault(lines[index[0]], names[index[1]], cause)
        return lines, values, texts, mark

    def _all_rows(self) -> Iterator[Row]:
        self._file.seek(0)
        return read_rows(self._file, self._separator)


def read_text_table(
    file: TextIO,
    target: str | None,
    device_column: str | None,
    ignore: Sequence[str],
    classify: bool,
) -> Dataset:
    """The table as a data set, without the columns that can be no features."""
    table = TextTable(file, target)
    roles = find_roles(table.names, target, device_column, ignore, named=table.named)
    features = _usable_features(table, roles.features)
    names = tuple(table.names[place] for place in features)

    labels = [roles.target] * classify + ([] if roles.device is None else [roles.device])
    lines, values, texts, mark = table.read(features + [roles.target] * (not classify), labels)
    columns = {
        place: _labels(cells, lines, table.names[place], mark)
        for place, cells in zip(labels, texts, strict=True)
    }
    if classify:
        data = labelled(values, columns[roles.target], names)
    else:
        data = Dataset(values[:, :-1], values[:, -1].copy(), (), names)
    return data if roles.device is None else with_owners(data, columns[roles.device])


def fault(line: int, column: str, cause: str) -> ValueError:
    return ValueError(f"line {line}, column {column}: {cause}")


def _usable_features(table: TextTable, places: list[int]) -> list[int]:
    opening = [cells for _, cells in islice(table.rows(), _OPENING_LINES)]
    reasons = {
        place: _why_no_feature(table.names[place], [cells[place] for cells in opening])
        for place in places
    }
    left_out = [f"{table.names[place]} ({why})" for place, why in reasons.items() if why]
    if len(left_out) == len(places):
        raise ValueError(
            f"no column is left as a feature{'; not ' * bool(places)}{listed(left_out)}"
        )
    if left_out:
        logging.getLogger(__name__).warning("Columns that are no features: %s", listed(left_out))
    return [place for place in places if not reasons[place]]


def _why_no_feature(name: str, cells: list[str]) -> str | None:
    """A few words among numbers are mistakes to be named, so such a column stays."""
    given = [cell for cell in cells if not is_missing(cell)]
    if 2 * sum(is_number(cell) or cell.lower() in _TRUTHS for cell in given) < len(given):
        return "text"
    if _ROW_LABEL.fullmatch(name) and all(map(str.isdecimal, given)):
        return "row labels"
    return None


def _numbers(line: int, cells: list[str], names: list[str], mark: DecimalMark) -> list[float]:
    if mark == ".":
        with suppress(ValueError):  # ten times quicker, and enough for most files
            return list(map(float, cells))
    numbers = []
    for name, cell in zip(names, cells, strict=True):
        if is_missing(cell):
            advice = "fill it in, remove the row, or `ignore` the column"
            raise fault(line, name, f"a value is missing; {advice}")
        if (number := _TRUTHS.get(cell.lower(), parse_number(cell, mark))) is None:
            raise fault(line, name, f"{cell!r} is not a number like 1{mark}5")
        numbers.append(number)
    return numbers


def _labels(cells: list[str], lines: list[int], name: str, mark: DecimalMark) -> NDArray[Any]:
    """The labels as numbers if all are, so that 1 and 1.0 are one class, and else as text."""
    spellings: dict[str, str] = {}
    for line, cell in zip(lines, cells, strict=True):
        earlier = spellings.setdefault(cell.casefold(), cell)
        if earlier != cell:
            raise fault(line, name, f"{cell!r} is spelt {earlier!r} above; use one spelling")
    numbers = {cell: parse_number(cell, mark) for cell in spellings.values()}
    if all(number is not None and abs(number) <= _LARGEST_LABEL for number in numbers.values()):
        return np.array([numbers[cell] for cell in cells])
    return np.array(cells, dtype=object)
