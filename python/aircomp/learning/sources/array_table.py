"""NumPy `.npz` archives, read without pickle."""

import math
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles
from ..dataset import Dataset
from .columns import (
    MAX_BYTES,
    MAX_MAGNITUDE,
    USUAL_TARGETS,
    check_size,
    find_roles,
    first_unusable,
    labelled,
    usable_features,
    with_owners,
)

_PART = re.compile(r"(?i)^(?:train|test|val|valid)_|_(?:train|test|val|valid)$")


def read_array_table(
    path: Path, target: str | None, device_column: str | None, ignore: Sequence[str], classify: bool
) -> Dataset:
    """One array is the target, and the others, each flattened row by row, are the features."""
    arrays = _load(path)
    names = list(arrays)
    target = target or _training_target(names)
    roles = find_roles(names, target, device_column, ignore) if len(names) > 1 else None
    if roles is None or not roles.features:
        raise ValueError("it needs an array of features and one of targets, such as X and y")
    target_name = names[roles.target]
    targets = arrays[target_name].squeeze()
    if targets.ndim != 1:
        raise ValueError(f"the target {target_name} has shape {targets.shape}, not one value a row")

    reasons = {
        place: _why_no_feature(names[place], arrays[names[place]], target_name)
        for place in roles.features
    }
    features = {names[place]: arrays[names[place]] for place in usable_features(names, reasons)}
    inputs, feature_names = _side_by_side(features, len(targets))
    if classify:
        data = labelled(inputs, _labels(target_name, targets), feature_names)
    else:
        data = Dataset(inputs, _numbers(target_name, targets), (), feature_names)
    if roles.device is None:
        return data
    name = names[roles.device]
    if (owners := arrays[name].squeeze()).shape != targets.shape:
        raise ValueError(f"{name} has shape {owners.shape}; the target has {len(targets)} rows")
    return with_owners(data, _labels(name, owners))


def _part(name: str) -> str | None:
    """The part of a split set that a name such as x_train or test_labels belongs to."""
    match = _PART.search(name)
    return match[0].strip("_").lower() if match else None


def _training_target(names: Sequence[str]) -> str | None:
    """A usual target's training part, such as y_train, if no whole one is there."""
    usual = [name for name in names if _PART.sub("", name).lower() in USUAL_TARGETS]
    training = [name for name in usual if _part(name) == "train"]
    return training[0] if len(training) == 1 and all(map(_part, usual)) else None


def _why_no_feature(name: str, array: NDArray[Any], target: str) -> str | None:
    if _part(target) and _part(name) not in (None, _part(target)):
        return f"not the rows of {target}"
    return "a single value" if array.ndim == 0 else None


def _side_by_side(arrays: dict[str, NDArray[Any]], rows: int) -> tuple[Doubles, tuple[str, ...]]:
    widths = {name: math.prod(array.shape[1:]) for name, array in arrays.items()}
    check_size(rows, 1 + sum(widths.values()))
    for name, array in arrays.items():
        if array.shape[:1] != (rows,):
            raise ValueError(
                f"{name} has shape {array.shape}; the target has {rows} rows, so `ignore` it"
            )
    columns = [_numbers(name, array).reshape(rows, widths[name]) for name, array in arrays.items()]
    names = tuple(
        name if width == 1 else f"{name}[{column}]"
        for name, width in widths.items()
        for column in range(width)
    )
    return np.hstack(columns), names


def _labels(name: str, array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(str) if array.dtype.kind in "SU" else _numbers(name, array)


def _load(path: Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")
            for entry in archive.namelist():
                with archive.open(entry) as file:
                    array = np.lib.format.read_array(file, allow_pickle=False)  # type: ignore[no-untyped-call, unused-ignore]
                arrays[entry.removesuffix(".npy")] = array
    except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
        raise ValueError(f"it is not a sound .npz archive: {error}") from error
    return arrays


def _numbers(name: str, array: NDArray[Any]) -> Doubles:
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {array.dtype}, not real numbers")
    values = array.astype(np.float64)
    if (place := first_unusable(values)) is not None:
        raise ValueError(
            f"{name}{list(place)} is {values[place]}, not a number within ±{MAX_MAGNITUDE:g}"
        )
    return values
