"""Labelled rows, and how they are split for training and testing."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices
from .randomness import Purpose, generator

_TEST_FRACTION = 0.2
_QUANTILES = 10


@dataclass(frozen=True)
class Dataset:
    """Inputs with a target each: an index into `classes`, or a number where there are none.

    Where rows already belong to devices, `owners` holds each one's index into `owner_names`.
    """

    inputs: NDArray[Any]
    targets: NDArray[Any]
    classes: tuple[str, ...] = ()
    feature_names: tuple[str, ...] = ()
    owners: Indices | None = None
    owner_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: Indices) -> "Dataset":
        owners = None if self.owners is None else self.owners[rows]
        return replace(self, inputs=self.inputs[rows], targets=self.targets[rows], owners=owners)

    def names(self) -> dict[str, str]:
        """The `features`, `classes` and `devices`, where they have names, as JSON lists."""
        names = {
            "features": self.feature_names,
            "classes": self.classes,
            "devices": self.owner_names,
        }
        return {key: json.dumps(value) for key, value in names.items() if value}

    def strata(self) -> Indices:
        """Each row's class, or the decile of its target (the first, if it has several)."""
        if self.classes:
            return self.targets.astype(np.int64)
        ranks = np.argsort(np.argsort(self.targets.reshape(len(self), -1)[:, 0], kind="stable"))
        return ranks * _QUANTILES // len(self)

    def hold_out(self, seed: int) -> tuple["Dataset", "Dataset"]:
        """The training set and a test set of 20%, with the same mix of strata and owners."""
        test_rows = round(_TEST_FRACTION * len(self))
        held_out = self._sample(test_rows, generator(seed, Purpose.HOLD_OUT))
        if self.owners is not None:  # a device keeps its only row
            held_out = held_out[np.bincount(self.owners)[self.owners[held_out]] > 1]
        if len(held_out) == 0:
            raise ValueError(f"{len(self)} rows are too few to hold out a test set")
        return self.take(np.setdiff1d(np.arange(len(self)), held_out)), self.take(held_out)

    def at_most(self, rows: int | None, seed: int, purpose: Purpose = Purpose.SAMPLES) -> "Dataset":
        """A random subset with the same mix of strata and owners, unless there are no more."""
        if rows is None or rows >= len(self):
            return self
        return self.take(self._sample(rows, generator(seed, purpose)))

    def _sample(self, count: int, random: np.random.Generator) -> Indices:
        evenly_spaced = (2 * np.arange(count) + 1) * len(self) // (2 * count)
        rows = shuffled_within(self.strata(), random)
        if self.owners is not None:
            rows = rows[np.argsort(self.owners[rows], kind="stable")]
        return np.sort(rows[evenly_spaced])


def shuffled_within(strata: Indices, random: np.random.Generator) -> Indices:
    """Row numbers sorted by stratum, in random order inside each."""
    shuffled = random.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]
