"""One run of training, as the server sees it, whatever carries the rounds."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from .server import Server
from .settings import LearningSettings
from .task import Task

Metrics = dict[str, float]


class Training:
    """Applies each aggregate, adds up airtime and energy, and reports each round's metrics."""

    def __init__(
        self, task: Task, settings: LearningSettings, report: Callable[[Metrics], None]
    ) -> None:
        self.task = task
        self.server = Server(task, settings)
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

    def advance(self, aggregate: ArrayLike, airtime_s: float, energy: float) -> None:
        """Complete a round that took this airtime and energy."""
        metrics = self.server.apply(aggregate)
        self._airtime_s += airtime_s
        self._energy += energy
        self._report(metrics | {"airtime_s": self._airtime_s, "energy": self._energy})
