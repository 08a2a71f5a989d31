"""CSV and TSV files."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset
from .columns import MAX_MAGNITUDE, check_size, find_target, first_unusable, labelled, tidy
from .layout import Layout, Row, find_layout, find_separator, read_rows
from .numerals import DecimalMark, decimal_mark, is_missing, parse_number

_OPENING_LINES = 200


def read_text_table(file: TextIO, target: str | None, *, classify: bool) -> Dataset:
    """Read a seekable text file. A ValueError names the line and column at fault."""
    opening = list(islice(filter(str.strip, file), _OPENING_LINES))
    separator = find_separator(opening)
    file.seek(0)
    layout = find_layout(list(islice(read_rows(file, separator), _OPENING_LINES)), target)
    check_size(1, len(layout.names))
    place = find_target(layout.names, target, named=layout.named)
    mark = decimal_mark(
        (line, cell) for line, cells in _body(file, separator, layout) for cell in cells
    )

    # Class labels are set aside as text. A numeric target is parsed with the features.
    names = list(layout.names)
    label_name = names.pop(place) if classify else ""
    lines, labels, numbers = [], [], array("d")
    for line, cells in _body(file, separator, layout):
        lines.append(line)
        check_size(len(lines), len(cells))
        if classify:
            labels.append(tidy(cells.pop(place)))
        numbers.extend(_numbers(line, cells, names, mark))

    values = np.frombuffer(numbers).reshape(len(lines), len(names))
    if (fault := first_unusable(values)) is not None:
        row, column = fault
        cause = f"{values[row, column]} is not a number within ±{MAX_MAGNITUDE:g}"
        raise _fault(lines[row], names[column], cause)
    if classify:
        return labelled(values, _labels(labels, lines, label_name, mark), names)
    del names[place]
    return Dataset(np.delete(values, place, axis=1), values[:, place].copy(), (), tuple(names))


def _body(file: TextIO, separator: str, layout: Layout) -> Iterator[Row]:
    """The data rows, each with exactly the table's cells."""
    file.seek(0)
    for line, cells in read_rows(file, separator):
        if line >= layout.first_line:
            yield line, layout.cells_of((line, cells))


def _numbers(line: int, cells: list[str], names: list[str], mark: DecimalMark) -> list[float]:
    if mark == ".":
        with suppress(ValueError):  # ten times quicker, and enough for most files
            return list(map(float, cells))
    numbers = []
    for name, cell in zip(names, cells, strict=True):
        if is_missing(cell):
            raise _fault(line, name, "a value is missing; fill it in or remove the row")
        if (number := parse_number(cell, mark)) is None:
            raise _fault(line, name, f"{cell!r} is not a number like 1{mark}5")
        numbers.append(number)
    return numbers


def _labels(cells: list[str], lines: list[int], name: str, mark: DecimalMark) -> NDArray[Any]:
    """The labels as numbers if all are, so that 1 and 1.0 are one class, and else as text."""
    spellings: dict[str, str] = {}
    for line, cell in zip(lines, cells, strict=True):
        if is_missing(cell):
            raise _fault(line, name, "the label is missing; fill it in or remove the row")
        earlier = spellings.setdefault(cell.casefold(), cell)
        if earlier != cell:
            raise _fault(line, name, f"{cell!r} is spelt {earlier!r} above; use one spelling")
    numbers = {cell: parse_number(cell, mark) for cell in spellings.values()}
    if all(number is not None and abs(number) <= MAX_MAGNITUDE for number in numbers.values()):
        return np.array([numbers[cell] for cell in cells])
    return np.array(cells, dtype=object)


def _fault(line: int, column: str, cause: str) -> ValueError:
    return ValueError(f"line {line}, column {column}: {cause}")
