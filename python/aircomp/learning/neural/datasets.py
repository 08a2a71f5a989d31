"""Data in the forms that PyTorch's users have it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..arrays import Indices
from ..dataset import Dataset
from ..sources.columns import MAX_CLASSES
from .seeding import next_draws, seeded_everywhere

_READING = int.from_bytes(b"items", "big")  # sets these draws apart from a forward pass's
_ITEMS_COMPARED = 32


class Source:
    """A pair (inputs, targets) of arrays or tensors, or an indexed set of such pairs.

    Attributes:
        data: one seeded reading of all rows. Targets that are whole numbers from 0, one a row,
            are taken as classes.
        is_random: whether another reading may give other values, as with augmentation.
    """

    def __init__(self, given: Any, seed: int) -> None:
        self._given, self._seed = given, seed
        self.is_random = False
        if isinstance(given, Dataset):
            self.data = given
        else:
            self.data = _checked(*(map(_array, given) if _is_pair(given) else self._read_all()))

    def read_anew(self, rows: Indices, *address: int) -> Dataset:
        with seeded_everywhere(self._seed, _READING, *address):
            inputs, targets = _read_items(self._given, rows.tolist())
        return _checked(inputs, targets)

    def _read_all(self) -> list[NDArray[Any]]:
        with seeded_everywhere(self._seed, _READING):
            untouched = next_draws()
        with seeded_everywhere(self._seed, _READING):
            _require_items(self._given)
            columns = _read_items(self._given, range(len(self._given)))
            has_drawn = next_draws() != untouched
            # A generator of its own shows only in the values.
            again = _read_items(self._given, range(min(len(self._given), _ITEMS_COMPARED)))
        self.is_random = has_drawn or not all(
            np.array_equal(first[: len(second)], second)
            for first, second in zip(columns, again, strict=True)
        )
        return columns


def _checked(inputs: NDArray[Any], targets: NDArray[Any]) -> Dataset:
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


def _require_items(data: Any) -> None:
    is_indexed = hasattr(data, "__len__") and hasattr(data, "__getitem__")
    if not (is_indexed and len(data) and isinstance(data[0], tuple | list) and len(data[0]) == 2):
        raise ValueError(
            "the data must be (inputs, targets), or a torch Dataset of (input, target) items;"
            f" this {type(data).__name__} is neither"
        )


def _read_items(data: Any, indices: Iterable[int]) -> list[NDArray[Any]]:
    items = (data[index] for index in indices)
    return [np.stack([*map(_array, column)]) for column in zip(*items, strict=True)]


def _array(values: Any) -> NDArray[Any]:
    return np.asarray(values.numpy(force=True) if isinstance(values, torch.Tensor) else values)
