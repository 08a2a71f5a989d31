"""NumPy `.npz` archives, read without pickle."""

import math
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles
from ..dataset import Dataset
from .columns import MAX_BYTES, MAX_MAGNITUDE, check_size, find_target, first_unusable, labelled


def read_array_table(path: Path, target: str | None, *, classify: bool) -> Dataset:
    """One array is the target, and the others, each flattened row by row, are the features."""
    arrays = _load(path)
    if len(arrays) < 2:
        raise ValueError("it needs an array of features and one of targets, such as X and y")
    target_name = list(arrays)[find_target(list(arrays), target, named=True)]
    targets = arrays.pop(target_name).squeeze()
    if targets.ndim != 1:
        raise ValueError(f"the target {target_name} has shape {targets.shape}, not one value a row")

    widths = {name: math.prod(array.shape[1:]) for name, array in arrays.items()}
    check_size(len(targets), 1 + sum(widths.values()))
    for name, array in arrays.items():
        if array.shape[:1] != targets.shape:
            raise ValueError(f"{name} has shape {array.shape}; the target has {len(targets)} rows")
    inputs = np.hstack(
        [
            _numbers(name, array).reshape(len(targets), widths[name])
            for name, array in arrays.items()
        ]
    )
    names = tuple(
        name if width == 1 else f"{name}[{column}]"
        for name, width in widths.items()
        for column in range(width)
    )
    if not classify:
        return Dataset(inputs, _numbers(target_name, targets), (), names)
    is_text = targets.dtype.kind in "SU"
    return labelled(
        inputs, targets.astype(str) if is_text else _numbers(target_name, targets), names
    )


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
