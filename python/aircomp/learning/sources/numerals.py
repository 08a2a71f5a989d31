"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import Literal

DecimalMark = Literal[".", ","]

_MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null"})


def _grammar(mark: str, group_marks: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group_marks}\s'’]\d{{3}})+|\d*"
    return re.compile(rf"[-+−]?(?=[{mark}]?\d)(?:{whole})(?:[{mark}]\d*)?(?:[eE][-+−]?\d+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_GROUP_MARKS = {".": re.compile(r"[,\s'’]"), ",": re.compile(r"[.\s'’]")}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(grammar.fullmatch(cell) for grammar in _GRAMMARS.values())


def parse_number(cell: str, mark: DecimalMark) -> float | None:
    """The cell's value, allowing for digits grouped in threes, or None if it is no number."""
    if not _GRAMMARS[mark].fullmatch(cell):
        return None
    return float(_GROUP_MARKS[mark].sub("", cell).replace(",", ".").replace("−", "-"))


def decimal_mark(numbered_cells: Iterable[tuple[int, str]]) -> DecimalMark:
    """The mark of the first cell that only one mark can read. Cells come with their line numbers.

    With no such cell, 1.234 is taken as a fraction and 1,234 is refused.
    """
    doubt = None
    for line, cell in numbered_cells:
        with_point, with_comma = parse_number(cell, "."), parse_number(cell, ",")
        if (with_point is None) != (with_comma is None):
            return "," if with_point is None else "."
        if doubt is None and "," in cell and with_point is not None:
            doubt = f"line {line}: {cell!r} could be {with_comma:g} or {with_point:g}"
    if doubt:
        raise ValueError(f"{doubt}; save it with decimal points and no thousands separators")
    return "."
