"""What a sweep measures at a point. Each function returns `final`, the point's row of the table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from pydantic import Field

from ...learning.training import Metrics
from ...link.link import Link
from ...link.settings import LinkSettings
from ...runtime.own_code import names_code
from ..settings import Experiment
from ..train import Run
from .own_files import own_files

_CURVE_POINTS = 100
_MOST_VALUES_A_ROUND = 10**8
# Sets this stream apart from the others that a seed starts.
_VALUES = int.from_bytes(b"values", "big")


class LinkTrial(LinkSettings):
    """A link, and the random values to send over it."""

    rounds: int = Field(default=200, ge=1, le=10**9)
    values: int = Field(default=1000, ge=1, description="Values that a device sends a round.")
    agreement: float = Field(
        default=0.7, gt=0.5, le=1, description="Share of the devices that have the same sign."
    )


_Measure = Callable[..., dict[str, Any]]


def _noting_own_files(measure: _Measure) -> _Measure:
    """Where a point runs the user's code, its result gets `files`: what that read, with digests."""

    @wraps(measure)
    def noting(settings: dict[str, Any], **_: str) -> dict[str, Any]:
        if not (names_code(settings.get("task")) or names_code(settings.get("scheme"))):
            return measure(settings)
        own_files().refresh()
        return measure(settings) | {"files": own_files().digests()}

    return noting


@_noting_own_files
def training(settings: dict[str, Any]) -> dict[str, Any]:
    """The last round's metrics with the whole run's `aggregate_error`, any `complaint` about the
    link, and as `curve` the metrics of some evenly spaced rounds."""
    experiment = Experiment(**settings)
    curve: list[Metrics] = []

    def keep(metrics: Metrics) -> None:
        if "loss" in metrics and metrics["round"] * _CURVE_POINTS > len(curve) * experiment.rounds:
            curve.append(metrics)
        elif metrics["round"] == experiment.rounds:
            if not curve:
                raise ValueError("the task reports no loss, so there is nothing to measure")
            curve[-1] = metrics

    run = Run(experiment)
    run.play(report=keep)
    final = {name: value for name, value in curve[-1].items() if name not in ("round", "step")}
    if (error := run.training.quality.error) is not None:
        final["aggregate_error"] = error
    return {"final": final, "curve": curve, "complaint": run.complaint}


@_noting_own_files
def link_error(settings: dict[str, Any]) -> dict[str, Any]:
    """The share of wrong majorities, or the squared error of the mean, over all rounds."""
    trial = LinkTrial(**settings)
    if trial.devices * trial.values > _MOST_VALUES_A_ROUND:
        raise ValueError(f"devices × values must be at most {_MOST_VALUES_A_ROUND:,}")
    link = Link(**trial.part(LinkSettings))
    gives_signs = link.kind != "mean"
    random = np.random.default_rng([trial.seed, _VALUES])
    agreeing = max(round(trial.agreement * trial.devices), trial.devices // 2 + 1)
    sides = np.where(np.arange(trial.devices) < agreeing, np.float32(1), np.float32(-1))
    shape = trial.devices, trial.values

    totals = np.zeros(3)
    for _round in range(trial.rounds):
        majority = random.choice(np.array([-1, 1], np.float32), trial.values)
        signs = majority * random.permuted(np.broadcast_to(sides[:, None], shape), axis=0)
        values = signs * np.abs(random.standard_normal(shape, np.float32))
        estimate = link(values)
        errors = (
            np.sign(estimate) != majority
            if gives_signs
            else (estimate - values.mean(axis=0, dtype=np.float64)) ** 2
        )
        totals += errors.mean() / trial.rounds, link.airtime_s, link.energy
    names = "vote_error" if gives_signs else "mean_squared_error", "airtime_s", "energy"
    return {"final": dict(zip(names, totals, strict=True))}


MEASURES: dict[str, tuple[type[LinkSettings], _Measure]] = {
    "training": (Experiment, training),
    "link": (LinkTrial, link_error),
}
"""By name: the settings, and the function that takes them."""
