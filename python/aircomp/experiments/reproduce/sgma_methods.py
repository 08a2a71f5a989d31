"""One run of a method of the SGMA paper on its regression, and the search for its best step."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...analysis.sgma_theory import snr_db_for_noise
from ...learning.server import Server
from ...learning.settings import LearningSettings
from ...link.link import Link
from ...settings.groups import WaveformSettings
from .sgma_regression import Regression

_FIRST_STEP = 1 / 64
_STEP_FACTOR = math.sqrt(2)
_FIRST_HUBER = 0.0005
_HUBER_FACTOR = 2.0
# In (step, width). The best width grows with the step, so the valley runs along a diagonal.
_MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1))
_LEAST_GAIN = 0.01  # ends the search where no step helps, and the best would be 0


def shown_rounds(rounds: int) -> list[int]:
    """The rounds at which a curve is kept, evenly spread on a logarithmic axis."""
    return sorted({round(number) for number in np.geomspace(1, rounds, 60)})


def unit_energy_link(scheme: str, nodes: int, size: int, noise: float, seed: int) -> Link:
    """The flat channel, with σ_w = `noise` for nodes that spend a mean energy of 1 a round."""
    # A link holds the mean power at 1, which is an energy of 1 on each subcarrier of each symbol.
    subcarriers = WaveformSettings().subcarriers
    snr_db = snr_db_for_noise(noise**2 * subcarriers * math.ceil(size / subcarriers))
    return Link(scheme, devices=nodes, channel="flat", snr_db=snr_db, seed=seed, threads=1)


def run_method(
    problem: str, scheme: str, noise: float, rounds: int, step: float, huber: float, seed: int
) -> dict[str, Any]:
    """Descend by `step`/√(1 + 10k/rounds).

    Under plain `step`/√k the best runs first blow up, and methods rank by how they survive that.

    Returns the excess risk at the shown rounds, its mean over the fifth and the last tenth of
    the rounds, its standard deviation over the last, and a round's airtime.
    """
    task = Regression(Path(problem), huber)
    link = unit_energy_link(scheme, task.devices, task.size, noise, seed)
    steps: dict[str, Any] = {"step": step, "step_rule": "constant", "evaluate_every": rounds}
    server = Server(task, LearningSettings(update="subgradient", rounds=rounds, **steps))
    shown, nodes = set(shown_rounds(rounds)), range(task.devices)
    curve, middle, ending = [], [], []
    for number in range(1, rounds + 1):
        aggregate = link(task.gradients(server.model, number, nodes))
        server.apply(aggregate / math.sqrt(1 + 10 * number / rounds))
        if number in shown:
            curve.append(task.evaluate(server.model)["loss"])
        if 0.4 * rounds < number <= 0.5 * rounds:
            middle.append(task.evaluate(server.model)["loss"])
        if number > 0.9 * rounds:
            ending.append(task.evaluate(server.model)["loss"])
    return {
        "curve": curve,
        "halfway": np.mean(middle),
        "final": np.mean(ending),
        "jitter": np.std(ending),
        "airtime_s": link.airtime_s,
    }


def tune(
    problem: str, scheme: str, noise: float, rounds: int, smoothed: bool, seeds: list[int]
) -> dict[str, float]:
    """A `step`, and a `huber` width if smoothed, whose final risk no neighbour beats by 1%.

    The grid has no edge: the search walks downhill on it, first in strides of two.
    """

    def choice(place: tuple[int, int]) -> dict[str, float]:
        huber = _FIRST_HUBER * _HUBER_FACTOR ** place[1] if smoothed else 0.0
        return {"step": _FIRST_STEP * _STEP_FACTOR ** place[0], "huber": huber}

    @cache
    def risk(place: tuple[int, int]) -> float:
        runs = (run_method(problem, scheme, noise, rounds, **choice(place), seed=s) for s in seeds)
        return float(sum(run["final"] for run in runs))

    def downhill(place: tuple[int, int], stride: int) -> tuple[int, int] | None:
        moves = _MOVES if smoothed else _MOVES[:2]
        neighbours = ((place[0] + stride * across, place[1] + stride * up) for across, up in moves)
        return next((n for n in neighbours if risk(n) < (1 - _LEAST_GAIN) * risk(place)), None)

    best = (0, 0)
    for stride in (2, 1):
        while better := downhill(best, stride):
            best = better
    return choice(best)
