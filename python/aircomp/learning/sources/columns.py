"""What every table format shares: its limits, the choice of target, and class labels."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles
from ..dataset import Dataset

MAX_BYTES = 2**30
MAX_COLUMNS = 4096
MAX_VALUES = 100_000_000
MAX_CLASSES = 1000
MAX_MAGNITUDE = 1e100  # so that a variance cannot overflow
USUAL_TARGETS = ("target", "label", "labels", "class", "y")


def check_size(rows: int, columns: int) -> None:
    if columns < 2:
        raise ValueError("a table needs a target column and at least one feature column")
    if columns > MAX_COLUMNS:
        raise ValueError(f"{columns:,} columns are past the limit of {MAX_COLUMNS:,}")
    if rows * columns > MAX_VALUES:
        raise ValueError(f"rows × columns is past the limit of {MAX_VALUES:,}")


def first_unusable(values: Doubles) -> tuple[int, ...] | None:
    """The index of the first NaN, infinite or absurdly large value."""
    usable = np.abs(values) <= MAX_MAGNITUDE
    return (
        None if usable.all() else tuple(map(int, np.unravel_index(usable.argmin(), values.shape)))
    )


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def plain(name: str) -> str:
    """A name as it is compared with another."""
    return tidy(name).casefold()


def find_target(names: Sequence[str], target: str | None, *, named: bool) -> int:
    """The target's place among the columns. Where they are not `named`, it defaults to 0."""
    if target is None and not named:
        return 0
    wanted = USUAL_TARGETS if target is None else (plain(target),)
    matches = [place for place, name in enumerate(names) if name == target] or [
        place for place, name in enumerate(names) if plain(name) in wanted
    ]
    if len(matches) == 1:
        return matches[0]
    if not matches and target is not None and target.isdecimal() and 0 < int(target) <= len(names):
        return int(target) - 1

    if target is None:
        cause = "set `target` to the column to predict"
    else:
        cause = f"{'several columns are' if matches else 'no column is'} named {target!r}"
    if not named:
        raise ValueError(f"{cause}; with no header, give a number from 1 to {len(names)}")
    listed = ", ".join(names if len(names) <= 30 else [*names[:25], "...", *names[-5:]])
    raise ValueError(f"{cause}; the columns are {listed}")


def labelled(inputs: Doubles, labels: NDArray[Any], feature_names: Sequence[str]) -> Dataset:
    """A classification set, from text or whole numbers. Classes are in sorted order."""
    values, indices = np.unique(labels, return_inverse=True)
    if values.dtype.kind == "f":
        fractions = values[values != np.round(values)]
        if len(fractions):
            raise ValueError(
                f"the target holds {fractions[0]:g}, which is no class label;"
                " choose another `target`, or the lasso, elastic-net or lad task"
            )
        classes = tuple(str(int(value)) for value in values)
    else:
        classes = tuple(map(str, values))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(
            f"the target has {len(classes):,} distinct values; 2 to {MAX_CLASSES:,} classes can be"
            " learnt"
        )
    return Dataset(inputs, indices, classes, tuple(feature_names))
