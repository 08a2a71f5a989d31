"""The devices' side of a round: turn a model into updates."""

from functools import cached_property

import numpy as np

from .arrays import Floats
from .participants import Participants
from .settings import LearningSettings
from .subsets import Subsets
from .task import Task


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
        if senders is None:
            return self._updates(model, round_number, devices)
        senders = senders[(devices.start <= senders) & (senders < devices.stop)]
        if len(senders) == 0:
            return np.empty((0, self._subsets.size), np.float32)
        runs = np.split(senders, np.flatnonzero(np.diff(senders) > 1) + 1)
        return np.concatenate(
            [self._updates(model, round_number, range(run[0], run[-1] + 1)) for run in runs]
        )

    def _updates(self, model: Floats, round_number: int, devices: range) -> Floats:
        first_batch = (round_number - 1) * self._local_steps + 1
        rows = self.task.gradients(model, first_batch, devices)
        if self._local_steps > 1:
            rows = np.stack(
                [self._walk(model, first_batch, *each) for each in zip(devices, rows, strict=True)]
            )
        subset = self._subsets.at(round_number)
        return rows if isinstance(subset, slice) else rows.take(subset, axis=1)

    def _walk(self, model: Floats, first_batch: int, device: int, total: Floats) -> Floats:
        """A device descends its own loss. Its share weighs only what it sends."""
        share = 1.0 if self.task.shares is None else self.task.shares[device]
        step = np.float32(self._local_step / share)
        for batch in range(first_batch + 1, first_batch + self._local_steps):
            local_model = model.copy()
            local_model[: len(total)] -= step * total
            total = total + self.task.gradients(local_model, batch, range(device, device + 1))[0]
        return total / np.float32(self._local_steps)
