"""Losses of a linear model's scores, and the penalty on its weights.

Scores and encoded targets have shape (devices, outputs, rows).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]


def absolute(values: Reals, huber: float) -> Reals:
    """|x|, or its Huber smoothing: x²/(2 huber) within ±huber, and |x| − huber/2 outside."""
    if huber == 0:
        return np.abs(values)
    slope = absolute_slope(values, huber)
    return slope * (values - huber / 2 * slope)


def absolute_slope(values: Reals, huber: float) -> Reals:
    """A subgradient of `absolute`."""
    # A width that float32 cannot hold would divide 0 by 0.
    if huber < np.finfo(np.float32).tiny:
        return np.sign(values)
    return np.clip(values, -huber, huber) / huber


@dataclass(frozen=True)
class Penalty:
    """l1 ‖w‖₁ + l2 ‖w‖²/2."""

    l1: float
    l2: float
    huber: float

    def value(self, weights: Reals) -> float:
        return float((self.l1 * absolute(weights, self.huber) + self.l2 / 2 * weights**2).sum())

    def slope(self, weights: Reals) -> Reals:
        return self.l1 * absolute_slope(weights, self.huber) + self.l2 * weights


@dataclass(frozen=True)
class Loss(ABC):
    """The cost of each row's scores. `huber` smooths the loss's kink, if it has one."""

    huber: float = 0.0

    @abstractmethod
    def value(self, scores: Reals, targets: Reals) -> Reals:
        """Shape (devices, 1, rows)."""

    @abstractmethod
    def slope(self, scores: Reals, targets: Reals) -> Reals:
        """A subgradient with respect to the scores, as a new array of their shape."""


class Squared(Loss):
    def value(self, scores: Reals, targets: Reals) -> Reals:
        return (scores - targets) ** 2 / 2

    def slope(self, scores: Reals, targets: Reals) -> Reals:
        return scores - targets


class Absolute(Loss):
    def value(self, scores: Reals, targets: Reals) -> Reals:
        return absolute(scores - targets, self.huber)

    def slope(self, scores: Reals, targets: Reals) -> Reals:
        return absolute_slope(scores - targets, self.huber)


class Hinge(Loss):
    """Targets are ±1."""

    def value(self, scores: Reals, targets: Reals) -> Reals:
        return absolute(self._shortfall(scores, targets), self.huber)

    def slope(self, scores: Reals, targets: Reals) -> Reals:
        return -targets * absolute_slope(self._shortfall(scores, targets), self.huber)

    @staticmethod
    def _shortfall(scores: Reals, targets: Reals) -> Reals:
        return np.maximum(1 - targets * scores, 0)


class CrossEntropy(Loss):
    """Targets are one-hot."""

    def value(self, scores: Reals, targets: Reals) -> Reals:
        losses: Reals = -(self._log_softmax(scores) * targets).sum(axis=-2, keepdims=True)
        return losses

    def slope(self, scores: Reals, targets: Reals) -> Reals:
        probabilities: Reals = np.exp(self._log_softmax(scores))
        return probabilities - targets

    @staticmethod
    def _log_softmax(scores: Reals) -> Reals:
        shifted: Reals = scores - scores.max(axis=-2, keepdims=True)
        shifted -= np.log(np.exp(shifted).sum(axis=-2, keepdims=True))
        return shifted
