"""A CSV or TSV file as a data set: which columns are features, and what labels mean."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset
from .columns import find_roles, labelled, usable_features, warn, with_owners
from .numerals import DecimalMark, is_missing, is_number, is_value, parse_number
from .text_table import TextTable, fault

_LARGEST_LABEL = 1e15  # longer serial numbers would merge as floats
_ROW_LABEL = re.compile(r"(?i:(.*[ _.-])?id|index|unnamed: 0|date|timestamp)|.*[a-z]I[dD]")
_WHOLE = re.compile(r"\d+([.,]0)?")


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
    reasons = {
        place: _why_no_feature(table.names[place], table.opening(place)) for place in roles.features
    }
    features = usable_features(table.names, reasons)
    names = tuple(table.names[place] for place in features)

    labels = [roles.target] * classify + ([] if roles.device is None else [roles.device])
    lines, values, texts, mark = table.read(features + [roles.target] * (not classify), labels)
    if classify:
        column = table.names[roles.target]
        data = labelled(values, _classes(texts[0], lines, column, mark), names)
        _warn_of_a_lone_label(data, lines, column, table.named)
    else:
        data = Dataset(values[:, :-1], values[:, -1].copy(), (), names)
    if roles.device is None:
        return data
    return with_owners(data, _devices(texts[-1], lines, table.names[roles.device], mark))


def _why_no_feature(name: str, cells: list[str]) -> str | None:
    """A few words among numbers are mistakes to be named, so such a column stays."""
    given = [cell for cell in cells if not is_missing(cell)]
    if not given:
        return "empty"
    if _is_mostly_words(given) and not all(map(is_value, cells)):
        return "text"
    if _ROW_LABEL.fullmatch(name) and all(map(str.isdecimal, given)):
        return "row labels"
    return None


def worded_features(file: TextIO, target: str | None) -> list[str]:
    """The columns of yes and no, or of percentages, which version 0.1.0 left out as text."""
    table = TextTable(file, target)
    columns = {name: table.opening(place) for place, name in enumerate(table.names)}
    return [
        name
        for name, cells in columns.items()
        if _is_mostly_words(cells) and all(map(is_value, cells))
    ]


def _is_mostly_words(cells: list[str]) -> bool:
    return 2 * sum(map(_is_plain_value, cells)) < len(cells)


def _is_plain_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in ("true", "false")


def _classes(cells: list[str], lines: Sequence[int], name: str, mark: DecimalMark) -> NDArray[Any]:
    """The labels as numbers if all are, so that 1 and 1.0 are one class, and else as text."""
    numbers = _as_numbers(cells, mark)
    # 1.1 and 1.10 may be one code rate or two versions.
    fractions = {cell: number for cell, number in numbers.items() if not number.is_integer()}
    _check_spelling(cells, lines, name, fractions)
    return np.array([numbers[cell] for cell in cells]) if numbers else np.array(cells, object)


def _devices(cells: list[str], lines: Sequence[int], name: str, mark: DecimalMark) -> NDArray[Any]:
    """As `_classes`, but names such as 1.1 and 1.10, or 1E02 and 0100, stay apart as text."""
    numbers = _as_numbers(cells, mark)
    _check_spelling(cells, lines, name, {})
    counts = Counter(numbers.values())
    if numbers and all(counts[n] == 1 or _WHOLE.fullmatch(cell) for cell, n in numbers.items()):
        return np.array([numbers[cell] for cell in cells])
    return np.array(cells, object)


def _as_numbers(cells: list[str], mark: DecimalMark) -> dict[str, float]:
    """Each label's number, or nothing unless all have one."""
    numbers = {}
    for cell in set(cells):
        if (number := parse_number(cell, mark)) is None or abs(number) > _LARGEST_LABEL:
            return {}
        numbers[cell] = number
    return numbers


def _check_spelling(
    cells: list[str], lines: Sequence[int], name: str, numbers: dict[str, float]
) -> None:
    spellings: dict[str | float, str] = {}
    for cell in dict.fromkeys(cells):
        earlier = spellings.setdefault(numbers.get(cell, cell.casefold()), cell)
        if earlier != cell:
            advice = "use one spelling, or rename one if they differ"
            cause = f"{cell!r} is spelt {earlier!r} above; {advice}"
            raise fault(lines[cells.index(cell)], name, cause)


def _warn_of_a_lone_label(data: Dataset, lines: Sequence[int], name: str, named: bool) -> None:
    """A class of one row among larger ones is a slip, or a header of numbered columns."""
    counts = np.bincount(data.targets)
    if counts.min() == 1 and np.median(counts) > 2:
        row = int(counts[data.targets].argmin())
        label = data.classes[data.targets[row]]
        advice = "check its spelling"
        if row == 0 and not named:
            advice = f"if the line is a header, set `target` to {label!r}"
        warn(str(fault(lines[row], name, f"no other row has the label {label!r}; {advice}")))
