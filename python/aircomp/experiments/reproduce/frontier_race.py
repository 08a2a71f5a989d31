"""A training run that stops at a target accuracy, and the airtime that it took to get there."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from ...learning.training import Metrics
from ..settings import Experiment
from ..train import Run

Curve = dict[str, list[float]]
"""`round`, `airtime_s` and `accuracy` at each evaluation."""

# An evaluation costs as much as several rounds, so they thin out, and more so far from the target.
_FAR_GROWTH, _NEAR_GROWTH = 2.0, 1.3
_FAR_ERROR_RATIO = 2.0


class _ArrivedError(Exception):
    """Ends a run early."""


def race(target: float, first_evaluation: int, **settings: Any) -> Curve:
    """Train until an evaluation reaches `target`, or for all of `rounds`."""
    run = Run(Experiment(**settings, evaluate_every=settings["rounds"], threads=1))
    task, server = run.training.task, run.training.server
    rows: list[Metrics] = []

    def watch(metrics: Metrics) -> None:
        if "accuracy" in metrics:
            rows.append(metrics)
        elif metrics["round"] == (_next_round(rows[-1], target) if rows else first_evaluation):
            rows.append(metrics | task.evaluate(server.result))
            if rows[-1]["accuracy"] >= target:
                raise _ArrivedError

    with suppress(_ArrivedError):
        run.play(report=watch)
    return {name: [row[name] for row in rows] for name in ("round", "airtime_s", "accuracy")}


def _next_round(last: Metrics, target: float) -> int:
    is_far = 1 - last["accuracy"] > _FAR_ERROR_RATIO * (1 - target)
    return math.ceil(last["round"] * (_FAR_GROWTH if is_far else _NEAR_GROWTH))


def cost_at(target: float, curve: Curve, cost: str = "airtime_s") -> float:
    """The airtime or round at which a race met its target, or infinity if it didn't.

    Between two evaluations, the error rate is taken to fall as a power of the cost.
    """
    if curve["accuracy"][-1] < target:
        return math.inf
    errors = np.maximum(1 - np.array(curve["accuracy"][-2:]), np.finfo(float).tiny)
    costs = np.log(curve[cost][-2:])
    return math.exp(np.interp(-math.log(1 - target), -np.log(errors), costs))
