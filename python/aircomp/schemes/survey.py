"""Statistics of sensor readings, from rounds of any link that gives means.

Each sensor says, for each edge of a histogram, whether its reading reaches that edge. The mean of
those answers is a count, which comes out exact once rounds have averaged its noise away.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .link import Link

Doubles = NDArray[np.float64]

STANDARD_ERROR = 0.08  # in sensors; half a sensor is then over six of them
_SIGMAS = 6
_SIGMAS_OF_A_COUNT = 3  # below which it is taken for noise, lest that raise an alarm
_LEAST_ROUNDS = 40  # for their scatter to tell the standard error
_MOST_ROUNDS = 100_000
_MOST_EDGES = 10_000
_CHECKS = 16


@dataclass(frozen=True)
class Survey:
    """What the server has learnt of the readings, without seeing any one of them.

    Attributes:
        edges: those of the histogram's bins.
        counts: for each edge, how many readings are at or above it.
        mean: the readings' mean. It isn't limited to the bins.
        standard_error: the largest of any count before it was rounded, in sensors. The mean's is
            at most this times the edges' range, over the number of sensors.
        rounds: how many were averaged.
    """

    edges: Doubles
    counts: NDArray[np.int64]
    mean: float
    standard_error: float
    rounds: int

    @property
    def histogram(self) -> NDArray[np.int64]:
        """The readings in each bin. As in NumPy, the last bin includes its upper edge."""
        in_bins: NDArray[np.int64] = -np.diff(self.counts[:-1], append=0)
        return in_bins

    @property
    def median(self) -> float:
        """True to half a bin."""
        return float(np.median(np.repeat(self._centres(), self.histogram)))

    @property
    def maximum(self) -> float:
        """True to half a bin. A count that may be noise doesn't set it."""
        certain = np.flatnonzero(self.counts[:-1] > _SIGMAS * self.standard_error)
        return float(self._centres()[certain.max(initial=0)])

    def count(self, threshold: float) -> int:
        """How many readings are at or above a threshold, which must be one of the edges."""
        return int(self.counts[edge_index(self.edges, threshold)])

    def alarm(self, threshold: float, at_least: int = 1) -> bool:
        """Whether that many readings are at or above the threshold."""
        return self.count(threshold) >= at_least

    def _centres(self) -> Doubles:
        return (self.edges[:-1] + self.edges[1:]) / 2


def answers(readings: ArrayLike, edges: ArrayLike, first_sensor: int = 0) -> NDArray[np.float32]:
    """What consecutive sensors send in each round of a survey, a row each."""
    steps = checked_edges(edges)
    column = _checked_readings(readings, steps, first_sensor)[:, None]
    checks = _known_answers(first_sensor + len(column))[first_sensor:]
    scaled = (column - steps[0]) / np.ptp(steps)
    return 2 * np.hstack([checks, scaled, column >= steps]).astype(np.float32) - 1


def _known_answers(sensors: int) -> NDArray[np.bool_]:
    """They run from "none" to "all", and show up a biased link."""
    return np.random.default_rng(0).random((sensors, _CHECKS)) < np.linspace(0, 1, _CHECKS)


class Tally:
    """The server's part of one survey: `add` each round's mean of the sensors' `answers`."""

    def __init__(self, sensors: int, edges: ArrayLike, standard_error: float) -> None:
        if not standard_error > 0:
            raise ValueError(f"standard_error must be above 0, not {standard_error}")
        self.edges = checked_edges(edges)
        self.size = _CHECKS + 1 + len(self.edges)
        self._sensors, self._known = sensors, _known_answers(sensors).sum(axis=0)
        self._wanted_error = standard_error
        self._rounds = 0
        self._sums = np.zeros((2, self.size))

    def add(self, aggregate: ArrayLike) -> Survey | None:
        """Take a round's aggregate, and return the survey if it is complete."""
        counts = self._sensors * (np.asarray(aggregate, float) + 1) / 2
        self._rounds += 1
        self._sums += counts, counts**2
        if self._rounds < _LEAST_ROUNDS:
            return None
        means, squares = self._sums / self._rounds
        error = math.sqrt(max(0, np.max(squares - means**2)) / (self._rounds - 1))
        if error <= self._wanted_error:
            return self._decode(means, error)
        if (needed := self._rounds * (error / self._wanted_error) ** 2) > _MOST_ROUNDS:
            raise ValueError(
                f"the survey would take about {needed:.2g} rounds, and the limit is"
                f" {_MOST_ROUNDS:,}; raise standard_error, repetitions or snr_db"
            )
        return None

    def _decode(self, means: Doubles, error: float) -> Survey:
        checks, (scaled,), reaching = np.split(means, [_CHECKS, _CHECKS + 1])
        sensors, margin = self._sensors, max(_SIGMAS * error, 0.25)
        if not (miss := np.max(np.abs(checks - self._known))) <= margin:
            raise ValueError(
                f"the link miscounts known answers by {miss:.2g} sensors. A survey needs a scheme"
                " that gives means, with no clipping, and sensors that arrive equally strong"
            )
        counts = np.where(
            reaching < _SIGMAS_OF_A_COUNT * error, 0, np.rint(reaching).clip(0, sensors)
        )
        counts[0] = sensors
        mean = self.edges[0] + np.ptp(self.edges) * np.clip(scaled / sensors, 0, 1)
        falling = np.minimum.accumulate(counts).astype(np.int64)
        return Survey(self.edges, falling, float(mean), error, self._rounds)


def survey(
    link: Link, readings: ArrayLike, edges: ArrayLike, standard_error: float = STANDARD_ERROR
) -> Survey:
    """Run rounds of a link that gives means, until it has counted a reading for each device.

    `edges` are those of the histogram, rising; the first and the last bound the readings. Counts
    are exact at the default `standard_error`, which is in sensors. A larger one saves rounds.
    """
    update = answers(readings, edges)
    if len(update) != link.settings.devices:
        raise ValueError(f"there are {len(update)} readings for {link.settings.devices} devices")
    tally = Tally(len(update), edges, standard_error)
    while (result := tally.add(link(update))) is None:
        pass
    return result


def edge_index(edges: Doubles, threshold: float) -> int:
    places = np.flatnonzero(edges == _as_typed(threshold))
    if len(places) != 1:
        raise ValueError(f"the threshold {threshold} must be one of the edges")
    return int(places[0])


def checked_edges(edges: ArrayLike) -> Doubles:
    if np.ndim(edges) != 1 or not 2 <= np.size(edges) <= _MOST_EDGES:
        raise ValueError(f"edges must be a list of 2 to {_MOST_EDGES:,} numbers")
    values = _as_typed(edges)
    if not (np.isfinite(values).all() and np.all(np.diff(values) > 0)):
        raise ValueError("edges must be finite and rising")
    return values


def _checked_readings(readings: ArrayLike, edges: Doubles, first_sensor: int) -> Doubles:
    if np.ndim(readings) != 1 or np.size(readings) == 0:
        raise ValueError(f"readings need a number for each sensor, not {np.shape(readings)}")
    values = _as_typed(readings)
    inside = (edges[0] <= values) & (values <= edges[-1])
    if not inside[sensor := inside.argmin()]:
        raise ValueError(
            f"the reading {values[sensor]} of sensor {first_sensor + sensor} is outside the"
            f" edges' range, {edges[0]} to {edges[-1]}"
        )
    return values


def _as_typed(numbers: ArrayLike) -> Doubles:
    """To 12 digits, so that a reading of 0.3 reaches the edge 3 × 0.1."""
    return np.array([float(f"{number:.12g}") for number in np.ravel(numbers).astype(float)])
