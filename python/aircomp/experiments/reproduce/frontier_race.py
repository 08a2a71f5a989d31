"""A training run that stops at a target accuracy, and the airtime that it took to get there."""

import math
from typing import Any

import numpy as np

from ...learning.training import Metrics
from .curves import Curve, accuracy_curve

# Evaluations thin out, and more so far from the target.
_FAR_GROWTH, _NEAR_GROWTH = 2.0, 1.3
_FAR_ERROR_RATIO = 2.0


def race(target: float, first_evaluation: int, **settings: Any) -> Curve:
    """Train until an evaluation reaches `target`, or for all of `rounds`."""

    def is_due(number: int, rows: list[Metrics]) -> bool:
        return number == (_next_round(rows[-1], target) if rows else first_evaluation)

    return accuracy_curve(settings, is_due, target)[0]


def _next_round(last: Metrics, target: float) -> int:
    is_far = 1 - last["accuracy"] > _FAR_ERROR_RATIO * (1 - target)
    return math.ceil(last["round"] * (_FAR_GROWTH if is_far else _NEAR_GROWTH))


def cost_at(target: float, curve: Curve, cost: str = "airtime_s") -> float:
    """The airtime or round at which a race first met an accuracy, or infinity if it didn't.

    Between two evaluations, the error rate is taken to fall as a power of the cost.
    """
    accuracies = np.array(curve["accuracy"])
    if accuracies.max() < target:
        return math.inf
    after = int(np.argmax(accuracies >= target))
    around = slice(max(after - 1, 0), after + 1)
    errors = np.maximum(1 - accuracies[around], np.finfo(float).tiny)
    costs = np.log(curve[cost][around])
    return math.exp(np.interp(-math.log(1 - target), -np.log(errors), costs))
