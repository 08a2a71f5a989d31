"""The arrays of NumPy and MATLAB as a table."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..settings import LearningSettings
from .cells import plain
from .columns import (
    USUAL_TARGETS,
    Table,
    as_table,
    check_size,
    find_column,
    find_target,
    listed,
    warn,
)

_PART = re.compile(r"(?i)^(?:train|test|val|valid)_|_(?:train|test|val|valid)$")


def read_arrays(
    variables: Mapping[str, Any], settings: LearningSettings
) -> tuple[Table, LearningSettings]:
    """A lone matrix is a table with no header. Of several arrays, one is the target.

    The settings that it returns name that target, and ignore nothing that is already left out.
    """
    names = list(variables)
    if settings.sheet is not None:
        names = [names[find_column(names, settings.sheet, kind="variable")]]
    arrays = {name: np.asarray(variables[name]) for name in names}
    large = [name for name in names if arrays[name].ndim or isinstance(variables[name], dict)]
    if len(large) == 1:
        whole, inner = variables[large[0]], settings.model_copy(update={"sheet": None})
        if isinstance(whole, dict):  # a MATLAB struct
            return read_arrays(whole, inner)
        if fields := whole.dtype.names:
            return read_arrays({field: whole[field] for field in fields}, inner)
        if whole.ndim == 2:
            check_size(*whole.shape)
            return as_table({str(n): cells for n, cells in enumerate(whole.T, 1)}, False), settings
    if len(large) < 2:
        raise ValueError("it needs a matrix, or arrays of features and of targets, such as X and y")

    chosen = settings.model_copy(update={"target": settings.target or _training_target(names)})
    target = names[find_target(names, chosen)]
    if arrays[target].squeeze().ndim != 1:
        raise ValueError(f"the target {target} has shape {arrays[target].shape}, not a value a row")
    whole_names = {plain(name) for name in names}
    within = [name for name in settings.ignore if plain(name.rpartition("[")[0]) in whole_names]
    ignored = {names[find_column(names, name)] for name in settings.ignore if name not in within}
    reasons = {name: _why_no_column(name, arrays[name], target) for name in names}
    if left_out := [f"{name} ({why})" for name, why in reasons.items() if why]:
        warn(f"Arrays that are no features: {listed(left_out)}")
    used = {n: arrays[n] for n in names if n == target or not (reasons[n] or n in ignored)}
    device = settings.device_column and names[find_column(names, settings.device_column)]
    roles = {"target": target, "device_column": device, "ignore": tuple(within)}
    return as_table(_flattened(used, arrays[target].size), True), settings.model_copy(update=roles)


def _flattened(arrays: Mapping[str, NDArray[Any]], rows: int) -> dict[str, NDArray[Any]]:
    check_size(rows, sum(math.ceil(array.size / max(rows, 1)) for array in arrays.values()))
    columns = {}
    for name, array in arrays.items():
        if array.squeeze().shape == (rows,):
            columns[name] = array.reshape(rows)
        elif len(array) == rows > 0:
            columns |= {f"{name}[{n}]": cells for n, cells in enumerate(array.reshape(rows, -1).T)}
        else:
            raise ValueError(
                f"{name} has shape {array.shape}; the target has {rows} rows, so transpose or"
                " `ignore` it, or choose one matrix as the `sheet`"
            )
    return columns


def _part(name: str) -> str | None:
    """The part of a split set that a name such as x_train or test_labels belongs to."""
    match = _PART.search(name)
    return match[0].strip("_").lower() if match else None


def _training_target(names: list[str]) -> str | None:
    """A usual target's training part, such as y_train, if no whole one is there."""
    usual = [name for name in names if _PART.sub("", name).lower() in USUAL_TARGETS]
    training = [name for name in usual if _part(name) == "train"]
    return training[0] if len(training) == 1 and all(map(_part, usual)) else None


def _why_no_column(name: str, array: NDArray[Any], target: str) -> str | None:
    if _part(target) and _part(name) not in (None, _part(target)):
        return f"not the rows of {target}"
    return "a single value" if array.ndim == 0 else None
