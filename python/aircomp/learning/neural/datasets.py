"""Data in the forms that PyTorch's users have it."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..dataset import Dataset
from ..sources.columns import MAX_CLASSES


def as_dataset(data: Any) -> Dataset:
    """From a pair (inputs, targets) of arrays or tensors, or an indexed set of such pairs.

    Targets that are whole numbers from 0, one a row, are taken as classes.
    """
    if isinstance(data, Dataset):
        return data
    inputs, targets = map(_array, data if _is_pair(data) else _read_items(data))
    if targets.ndim == 0 or len(targets) == 0 or inputs.shape[:1] != targets.shape[:1]:
        raise ValueError(f"inputs of shape {inputs.shape} don't match targets of {targets.shape}")
    for name, array in ("inputs", inputs), ("targets", targets):
        if array.dtype.kind not in "biufc":
            raise ValueError(f"the {name} must be numbers, not {array.dtype}")
        if not (finite := np.isfinite(array).reshape(len(array), -1).all(axis=1)).all():
            raise ValueError(f"row {finite.argmin()} of the {name} holds NaN or infinity")
    if targets.dtype.kind not in "iu":
        return Dataset(inputs, targets)
    are_classes = targets.ndim == 1 and 0 <= targets.min() <= targets.max() < MAX_CLASSES
    classes = tuple(map(str, range(int(targets.max()) + 1))) if are_classes else ()
    return Dataset(inputs, targets.astype(np.int64), classes)


def _is_pair(data: Any) -> bool:
    return isinstance(data, tuple | list) and len(data) == 2 and not isinstance(data[0], tuple)


def _read_items(data: Any) -> list[NDArray[Any]]:
    is_indexed = hasattr(data, "__len__") and hasattr(data, "__getitem__")
    if not (is_indexed and len(data) and isinstance(data[0], tuple | list) and len(data[0]) == 2):
        raise ValueError(
            "the data must be (inputs, targets), or a torch Dataset of (input, target) items;"
            f" this {type(data).__name__} is neither"
        )
    items = (data[index] for index in range(len(data)))
    return [np.stack([*map(_array, column)]) for column in zip(*items, strict=True)]


def _array(values: Any) -> NDArray[Any]:
    return np.asarray(values.numpy(force=True) if isinstance(values, torch.Tensor) else values)
