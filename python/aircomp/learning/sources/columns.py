"""What every table format shares: its limits, the roles of its columns, and labels."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
_LEAST_ROWS_A_CLASS = 5  # on average, for fractions to be labels and no measurements

warn = logging.getLogger(__name__).warning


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
    """A name as it is compared with another. np.savetxt puts a # before the first."""
    return tidy(name).casefold().removeprefix("#").lstrip() or name.strip()


def find_column(names: Sequence[str], wanted: str, *, named: bool = True) -> int:
    """The place of the column with that name, or with that number from 1."""
    matches = [place for place, name in enumerate(names) if name == wanted] or [
        place for place, name in enumerate(names) if plain(name) == plain(wanted)
    ]
    if len(matches) == 1:
        return matches[0]
    if not matches and wanted.isdecimal() and 0 < int(wanted) <= len(names):
        return int(wanted) - 1
    cause = f"{'several columns are' if matches else 'no column is'} named {wanted!r}"
    if not named:
        raise ValueError(f"{cause}; with no header, give a number from 1 to {len(names)}")
    raise ValueError(f"{cause}; the columns are {listed(names)}")


def find_target(names: Sequence[str], target: str | None, *, named: bool) -> int:
    """The target's place among the columns. Where they are not `named`, it defaults to 0."""
    if target is not None:
        return find_column(names, target, named=named)
    usual = [place for place, name in enumerate(names) if plain(name) in USUAL_TARGETS]
    if named and len(usual) != 1:
        raise ValueError(f"set `target` to the column to predict; the columns are {listed(names)}")
    return usual[0] if named else 0


@dataclass(frozen=True)
class Roles:
    """The places of a table's columns, by what they are for."""

    target: int
    device: int | None
    features: list[int]


def find_roles(
    names: Sequence[str],
    target: str | None,
    device_column: str | None,
    ignore: Sequence[str],
    *,
    named: bool = True,
) -> Roles:
    """Every column that is not the target, the device's name or ignored is a feature."""
    place = find_target(names, target, named=named)
    device = None if device_column is None else find_column(names, device_column, named=named)
    if place == device:
        raise ValueError(f"column {names[place]} can't be both the target and the device_column")
    taken = {place, device, *(find_column(names, name, named=named) for name in ignore)}
    return Roles(place, device, [other for other in range(len(names)) if other not in taken])


def usable_features(names: Sequence[str], reasons: dict[int, str | None]) -> list[int]:
    """The places that have no reason to be left out. A warning lists the others."""
    left_out = [f"{names[place]} ({why})" for place, why in reasons.items() if why]
    if len(left_out) == len(reasons):
        raise ValueError(
            f"no column is left as a feature{'; not ' * bool(reasons)}{listed(left_out)}"
        )
    if left_out:
        warn(f"Columns that are no features: {listed(left_out)}")
    return [place for place, why in reasons.items() if not why]


def listed(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) <= 30 else [*names[:25], "...", *names[-5:]])


def with_owners(data: Dataset, labels: NDArray[Any]) -> Dataset:
    """The set with each row's device, from text or numbers. Devices are in sorted order."""
    values, indices = np.unique(labels, return_inverse=True)
    names = tuple(f"{value:.15g}" if values.dtype.kind == "f" else str(value) for value in values)
    return replace(data, owners=indices, owner_names=names)


def labelled(inputs: Doubles, labels: NDArray[Any], feature_names: Sequence[str]) -> Dataset:
    """A classification set, from text or numbers. Classes are in sorted order."""
    values, indices = np.unique(labels, return_inverse=True)
    if values.dtype.kind == "f":
        fractions = values[values != np.round(values)]
        if len(fractions) and len(labels) < _LEAST_ROWS_A_CLASS * len(values):
            raise ValueError(
                f"the target holds {fractions[0]:g}, which is no class label;"
                " choose another `target`, or the lasso, elastic-net or lad task"
            )
        classes = tuple(str(int(value) if value.is_integer() else value) for value in values)
    else:
        classes = tuple(map(str, values))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(
            f"the target has {len(classes):,} distinct values; 2 to {MAX_CLASSES:,} classes can be"
            " learnt"
        )
    return Dataset(inputs, indices, classes, tuple(feature_names))
