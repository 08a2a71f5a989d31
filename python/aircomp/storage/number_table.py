"""A text file of numbers in columns, as instruments, spreadsheets and MATLAB save it."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FIRST_ROW = re.compile(r'^[ \t"(]*[-+]?[.,]?\d[-+\d.,;eEij()" \t]*$', re.MULTILINE)


def read_columns(path: Path) -> tuple[list[str], NDArray[Any]]:
    """The columns' names, in lower case and empty if it has none, and the columns, which may be
    complex. The table starts at the first line of numbers."""
    import pandas as pd
    import webencodings

    text = webencodings.decode(path.read_bytes(), "utf-8")[0].replace("\r\n", "\n")
    if not (first := _FIRST_ROW.search(text, 0, 100_000)):
        raise ValueError("it has no row of numbers")
    separator = next((mark for mark in ";\t," if mark in first[0].strip()), r"\s+")
    frame = pd.read_csv(
        io.StringIO(text[first.start() :]),
        sep=separator,
        decimal="," if separator != "," and "," in text[first.start() :][:1000] else ".",
        header=None,
        comment="#",
        skipinitialspace=True,
        low_memory=False,
    )
    frame = frame.dropna(how="all").dropna(axis="columns", how="all")
    columns = np.array([_numbers(frame[place]) for place in frame])
    if (gaps := np.flatnonzero(~np.isfinite(columns).all(axis=0))).size:
        raise ValueError(f"row {gaps[0] + 1} of its numbers has a cell that is no number")
    above = text[: first.start()].rstrip().rpartition("\n")[2].lstrip("#% ")
    if separator == r"\s+":
        above = re.sub(r" +(?=[(\[])", "", above)  # a unit belongs to its name
    names = [name.strip(' "').lower() for name in re.split(separator, above.rstrip(",;"))]
    return (names if len(names) == len(columns) else [""] * len(columns)), columns


def _numbers(cells: Any) -> NDArray[Any]:
    if cells.dtype.kind in "fiu":
        return np.asarray(cells, float)
    return np.array([_complex(cell) for cell in cells])


def _complex(cell: object) -> complex:
    try:
        return complex(str(cell).replace(" ", "").replace("i", "j"))
    except ValueError:
        return complex("nan")
