"""Many lines at once, by NumPy's parser. It decides nothing: what it can't read is read by rows."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .numerals import DecimalMark

_SWAP_MARKS = bytes.maketrans(b".,", b",.")


def is_bare_number(cell: str, mark: DecimalMark) -> bool:
    """Whether NumPy can read the cell: no grouped digits, percent sign or truth value."""
    try:
        float(_swapped(cell, mark))
    except ValueError:
        return False
    return True


def split_columns(
    lines: Sequence[str], separator: str, mark: DecimalMark, width: int, numbers: Collection[int]
) -> list[NDArray[Any] | list[str]]:
    """The columns of lines that are a row each: floats at the places of `numbers`, else text.

    Raises ValueError wherever the lines may mean something else to `read_rows`.
    """
    fields = [(str(place), float if place in numbers else object) for place in range(width)]
    # A quote that the last line leaves open swallows the extra one, and so shows in the count.
    table = np.loadtxt(
        [_swapped(line, mark) for line in (*lines, lines[0])],
        dtype=fields,
        delimiter=None if separator == " " else _swapped(separator, mark),
        comments=None,
        quotechar='"',
        encoding=None,
        ndmin=1,
    )[:-1]
    if len(table) != len(lines):
        raise ValueError("a cell spans lines")
    return [table[name] if kind is float else _texts(table[name], mark) for name, kind in fields]


def _texts(cells: NDArray[Any], mark: DecimalMark) -> list[str]:
    texts = {cell: _swapped(cell, mark).strip() for cell in set(cells)}
    if any(text.startswith('"') for text in texts.values()):
        raise ValueError("NumPy takes no quote after a space")
    return [texts[cell] for cell in cells]


def _swapped(text: str, mark: DecimalMark) -> str:
    """NumPy knows only decimal points. Bytes are translated far quicker than accented text."""
    return text if mark == "." else text.encode().translate(_SWAP_MARKS).decode()
