"""One run of training, as the server sees it, whatever carries the rounds."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..link.quality import Quality
from .arrays import Floats, State
from .server import Server
from .settings import LearningSettings
from .task import Task

Metrics = dict[str, float]


class Remembering(Protocol):
    """A `Link`, or a block, whose scheme may carry something from round to round."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Training:
    """Applies each aggregate, adds up airtime and energy, and reports each round's metrics.

    Attributes:
        link: if set, its state is part of this one.
        quality: how the aggregates since the start or the resumption compare with the truth.
    """

    def __init__(
        self, task: Task, settings: LearningSettings, report: Callable[[Metrics], None]
    ) -> None:
        self.task = task
        self.server = Server(task, settings)
        self.link: Remembering | None = None
        self.quality = Quality()
        self._rounds = settings.rounds
        self._report = report
        self._airtime_s = 0.0
        self._energy = 0.0

    @property
    def next_round(self) -> int:
        return self.server.round + 1

    @property
    def is_finished(self) -> bool:
        return self.server.round >= self._rounds

    def metric_names(self) -> list[str]:
        """Those of a round that evaluates. Finding them takes one evaluation."""
        scores = self.task.evaluate(self.server.result)
        return ["round", "step", *scores, "airtime_s", "energy", "aggregate_error"]

    def state(self) -> State:
        """All that later rounds depend on. Random numbers need none, being addressed by round."""
        return (
            self.server.state()
            | {
                "airtime_s": np.array(self._airtime_s),
                "energy": np.array(self._energy),
            }
            | (self.link.state() if self.link else {})
        )

    def restore(self, state: State) -> None:
        """Go on from an earlier `state()`."""
        self.server.restore(state)
        self._airtime_s, self._energy = float(state["airtime_s"]), float(state["energy"])
        if self.link:
            self.link.restore(state)

    def advance(
        self,
        aggregate: ArrayLike,
        airtime_s: float,
        energy: float,
        sent: Floats | None = None,
        kind: str = "sign",
        void: bool = False,
    ) -> None:
        """Complete a round that took this airtime and energy.

        A simulation gives what the devices `sent`, to be compared with an aggregate of that `kind`.
        """
        metrics = self.server.apply(aggregate)
        self._airtime_s += airtime_s
        self._energy += energy
        metrics |= {"airtime_s": self._airtime_s, "energy": self._energy}
        if (
            sent is not None
            and (error := self.quality.add(sent, aggregate, kind, void)) is not None
        ):
            metrics["aggregate_error"] = error
        self._report(metrics)
