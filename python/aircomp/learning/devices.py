"""The devices' side of a round: turn a model into updates."""

from functools import cached_property

import numpy as np

from .arrays import Floats, Indices
from .participants import Participants
from .settings import LearningSettings
from .subsets import Subsets
from .task import Task

_WALKING_VALUES = 2**22  # bounds the memory of the devices' own models


class Devices:
    """Each device's update is its gradient, or the mean along a few local steps of its own."""

    def __init__(self, task: Task, settings: LearningSettings) -> None:
        self.task = task
        self.participants = Participants(settings)
        self._subsets = Subsets(task.size, settings)
        self._local_steps = settings.local_steps
        self._given_local_step = settings.local_step

    @cached_property
    def _local_step(self) -> float:
        return self._given_local_step or self.task.default_local_step(self._local_steps)

    def updates(self, model: Floats, round_number: int, devices: range) -> Floats:
        """A row for each of these devices that takes part, with the round's coordinates."""
        senders = self.participants.at(round_number)
        numbers = np.arange(devices.start, devices.stop)
        if senders is not None:
            numbers = np.intersect1d(numbers, senders, assume_unique=True)
        if len(numbers) == 0:
            return np.empty((0, self._subsets.size), np.float32)
        first_batch = (round_number - 1) * self._local_steps + 1
        rows = self.task.gradients_of(model, first_batch, numbers)
        if self._local_steps > 1:
            rows = rows * np.float32(1)  # a copy in floats, as the array may be the task's own
            together = max(1, _WALKING_VALUES // len(model))
            for first in range(0, len(numbers), together):
                some = slice(first, first + together)
                self._walk(model, first_batch, numbers[some], rows[some])
        subset = self._subsets.at(round_number)
        return rows if isinstance(subset, slice) else rows.take(subset, axis=1)

    def _walk(self, model: Floats, first_batch: int, devices: Indices, totals: Floats) -> None:
        """Turns the first gradients into the means along the walks.

        A device descends its own loss. Its share weighs only what it sends.
        """
        shares = np.ones(self.task.devices) if self.task.shares is None else self.task.shares
        steps = (self._local_step / np.take(shares, devices)).astype(np.float32)[:, None]
        models = np.empty((len(devices), len(model)), model.dtype)
        parameters, buffers = np.split(models, [self.task.size], axis=1)
        buffers[:] = model[self.task.size :]
        for batch in range(first_batch + 1, first_batch + self._local_steps):
            np.multiply(steps, totals, out=parameters)
            np.subtract(model[: self.task.size], parameters, out=parameters)
            totals += self.task.gradients_of(models, batch, devices)
        totals /= np.float32(self._local_steps)
