"""The devices as a block."""

from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import pmt

from ..runtime.message_block import MessageBlock
from ..runtime.pdu import Pmt, read_pdu, update_pdu
from .arrays import Floats
from .devices import Devices
from .settings import LearningSettings
from .task import Task
from .tasks import announced_name, make_task

# Gradients are computed about this many at a time, so that a stop is noticed in between.
_VALUES_AT_A_TIME = 1 << 20

_MODEL = pmt.intern("model")
_BY_NAME: WeakValueDictionary[str, "edge_devices"] = WeakValueDictionary()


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
        super().__init__("edge_devices", outputs=("update",), update="a mapper or a Link")
        self.add_input("model", source="the Learner's")
        end = settings.devices if count is None else first_device + count
        if not 0 <= first_device < end <= settings.devices:
            raise ValueError(
                f"devices {first_device} to {end - 1} are not among the task's {settings.devices}"
            )
        self._numbers = range(first_device, end)
        self._devices = Devices(task or make_task(settings), settings)
        self._task_name = announced_name(settings, self._devices.task)
        self.sent: dict[int, Floats] = {}  # the last update, by its round

    def on_start(self) -> None:
        _BY_NAME[self.alias()] = self  # by which GNU Radio lists a port's listeners

    def on_model(self, pdu: Pmt) -> None:
        metadata, model = read_pdu(pdu)
        # Another host may keep a task's file in another folder.
        if Path(metadata.get("task", self._task_name)).name != Path(self._task_name).name:
            raise ValueError(
                f"the ends don't match: the Learner's task is {metadata['task']}, but the devices'"
                f" is {self._task_name}"
            )
        step = max(1, _VALUES_AT_A_TIME // self._devices.task.size)
        parts = []
        for first in range(0, len(self._numbers), step):
            if self.is_stopping():
                raise InterruptedError
            parts.append(
                self._devices.updates(model, metadata["round"], self._numbers[first : first + step])
            )
        rows = np.concatenate(parts)
        self.sent = {metadata["round"]: rows}
        self.publish("update", update_pdu(rows, metadata["round"], self._numbers.start))


def updates_behind(server: MessageBlock, round_number: int, devices: int) -> Floats | None:
    """What a simulation knows: the round's updates, if the server's `model` goes straight to all
    their devices. They serve only to measure the aggregate's error."""
    parts, listeners = [], server.message_subscribers(_MODEL)
    while pmt.is_pair(listeners):
        block = _BY_NAME.get(pmt.symbol_to_string(pmt.caar(listeners)))
        if block and round_number in block.sent:
            parts.append(block.sent[round_number])
        listeners = pmt.cdr(listeners)
    if sum(map(len, parts)) != devices:
        return None
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
