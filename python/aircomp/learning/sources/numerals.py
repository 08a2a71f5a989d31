"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Literal, get_args

DecimalMark = Literal[".", ","]

_MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null"})
_TRUTHS = {"false": 0.0, "true": 1.0, "no": 0.0, "yes": 1.0}


def _grammar(mark: str, group_marks: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group_marks}\s'’]\d{{3}})+|\d*"
    return re.compile(rf"[-+−]?(?=[{mark}]?\d)(?:{whole})(?:[{mark}]\d*)?(?:[eE][-+−]?\d+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_GROUP_MARKS = {".": re.compile(r"[,\s'’]"), ",": re.compile(r"[.\s'’]")}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return bool(_GRAMMARS["."].fullmatch(cell) or _GRAMMARS[","].fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def parse_number(cell: str, mark: DecimalMark) -> float | None:
    """The cell's value, allowing for digits grouped in threes, or None if it is no number."""
    if not _GRAMMARS[mark].fullmatch(cell):
        return None
    return float(_GROUP_MARKS[mark].sub("", cell).replace(",", ".").replace("−", "-"))


def parse_value(cell: str, mark: DecimalMark) -> float | None:
    """As `parse_number`, with true and yes as 1, false and no as 0, and 12.5% as 0.125."""
    if not cell.endswith("%"):
        return _TRUTHS.get(cell.lower(), parse_number(cell, mark))
    percent = parse_number(cell[:-1].rstrip(), mark)
    # Dividing the float would round twice.
    return None if percent is None else float(Decimal(repr(percent)).scaleb(-2))


def is_value(cell: str) -> bool:
    return bool(marks_that_read(cell))


def decimal_mark(rows: Iterable[tuple[int, list[str]]], *, points_may_group: bool) -> DecimalMark:
    """The mark of the first cell that only one mark can read. Rows come with their line numbers.

    With no such cell, 1,234 is refused. 1.234 is a fraction, but where `points_may_group` it is
    refused in a column that also holds whole numbers.
    """
    doubts: dict[tuple[int, bool], tuple[int, str]] = {}
    whole_columns = set()
    marks_of = lru_cache(2**16)(marks_that_read)
    for line, cells in rows:
        for column, cell in enumerate(cells):
            if "." not in cell and "," not in cell:
                whole_columns.add(column)
            elif len(marks := marks_of(cell)) == 1:
                return marks[0]
            elif marks:
                doubts.setdefault((column, "," in cell), (line, cell))
    for (column, has_comma), (line, cell) in doubts.items():
        if has_comma or (points_may_group and column in whole_columns):
            raise ValueError(
                f"line {line}: {cell!r} could be {parse_value(cell, ','):g} or"
                f" {parse_value(cell, '.'):g}; save it with commas between the cells, decimal"
                " points and no thousands separators"
            )
    return "."


def marks_that_read(cell: str) -> list[DecimalMark]:
    return [mark for mark in get_args(DecimalMark) if parse_value(cell, mark) is not None]
