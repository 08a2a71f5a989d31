"""The devices as a block."""

import numpy as np

from ..runtime.message_block import MessageBlock
from ..runtime.pdu import Pmt, read_pdu, update_pdu
from .settings import LearningSettings
from .task import Task
from .tasks import make_task

# Gradients are computed about this many at a time, so that a stop is noticed in between.
_VALUES_AT_A_TIME = 1 << 20


class edge_devices(MessageBlock):
    """Holds the devices' data, and answers each `model` with an `update` of their gradients.

    Args:
        settings: the same as for the Learner.
        first_device: the number of the first device that this block plays.
        count: how many it plays; by default, all from the first on.
        task: replaces the task that the settings name.
    """

    def __init__(
        self,
        settings: LearningSettings,
        first_device: int = 0,
        count: int | None = None,
        task: Task | None = None,
    ) -> None:
        super().__init__("edge_devices", outputs=("update",))
        self.add_input("model", source="the Learner's")
        end = settings.devices if count is None else first_device + count
        if not 0 <= first_device < end <= settings.devices:
            raise ValueError(
                f"devices {first_device} to {end - 1} are not among the task's {settings.devices}"
            )
        self._devices = range(first_device, end)
        self._task_name = settings.task
        self._task = task or make_task(settings)
        self._interrupted: Pmt | None = None

    def on_start(self) -> None:
        self._interrupted = None
        if not self.has_listener("update"):
            raise ValueError('connect its "update" port to a mapper or a Link')

    def on_resume(self) -> None:
        pdu, self._interrupted = self._interrupted, None
        if pdu is not None:
            self.on_model(pdu)

    def on_model(self, pdu: Pmt) -> None:
        metadata, model = read_pdu(pdu)
        if metadata.get("task", self._task_name) != self._task_name:
            raise ValueError(
                f"the ends don't match: the Learner's task is {metadata['task']}, but the devices'"
                f" is {self._task_name}"
            )
        step = max(1, _VALUES_AT_A_TIME // self._task.size)
        parts = []
        for first in range(0, len(self._devices), step):
            if self.is_stopping():
                self._interrupted = pdu
                return
            parts.append(
                self._task.gradients(model, metadata["round"], self._devices[first : first + step])
            )
        self.publish(
            "update", update_pdu(np.concatenate(parts), metadata["round"], self._devices.start)
        )
