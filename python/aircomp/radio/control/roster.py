"""Gathering the devices for one try at a round."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .link import HEARTBEAT_S, log
from .messages import Farewell, Feedback, Offer, Ping, Status
from .server_link import ServerLink


def name_devices(devices: set[int]) -> str:
    return f"device{'s' * (len(devices) > 1)} {', '.join(map(str, sorted(devices)))}"


class Roster:
    """Offers the model, repeats lost offers, and waits for the devices until the deadline.

    A device that hung up, or was silent through a whole deadline, isn't waited for until it speaks.

    Attributes:
        statuses: each device's last.
        expected: the devices that a round waits for.
    """

    def __init__(
        self,
        link: ServerLink,
        peers: int,
        quorum: int,
        deadline_s: float,
        on_restart: Callable[[int], None],
    ) -> None:
        self.statuses: dict[int, Status] = {}
        self._link, self._quorum, self._deadline_s = link, quorum, deadline_s
        self._on_restart = on_restart
        self._everyone = set(range(peers))
        self.expected = set(self._everyone)
        self._missing: set[int] = set()
        self._spoke: set[int] = set()
        self._sent_at: dict[int, float] = {}
        self._offer: dict[str, Any] = {}
        self._is_open = False

    def offer(
        self, model: NDArray[np.float32], feedback: Callable[[int], Feedback], **offer: Any
    ) -> None:
        self._model, self._feedback, self._offer = model, feedback, offer
        self._due = time.monotonic() + self._deadline_s
        self._is_open, self._is_overdue = True, False
        self._spoke.clear()
        for device in self.statuses:
            self._send(device, Offer)

    def listen(self) -> None:
        for status in self._link.receive():
            device = status.device
            earlier = self.statuses.get(device)
            self.statuses[device] = status
            self.expected.add(device)
            self._spoke.add(device)
            if not earlier or earlier.session != status.session:
                self._on_restart(device)
                self._sent_at.pop(device, None)

    @property
    def ready(self) -> set[int]:
        return {k for k, status in self.statuses.items() if self._has_offer(k) and status.is_ready}

    def close_if_gathered(self) -> bool:
        """Whether the try can go on the air now. It is so only once."""
        if not self._is_open:
            return False
        ready = self.ready
        self._chase(self.expected - ready)
        if time.monotonic() > self._due:
            self._pass_deadline(ready)
        if len(ready) < self._quorum or not (self._is_overdue or self.expected <= ready):
            return False
        self._announce(self._everyone - ready)
        self._is_open = False
        return True

    def dismiss(self) -> None:
        for device in self.statuses:
            self._link.send(device, Farewell)

    def _has_offer(self, device: int) -> bool:
        status = self.statuses[device]
        return (status.server, status.offer) == (self._link.session, self._offer.get("beacon"))

    def _chase(self, devices: set[int]) -> None:
        for device in devices & self.statuses.keys():
            if time.monotonic() > self._sent_at.get(device, -HEARTBEAT_S) + HEARTBEAT_S:
                self._send(device, Ping if self._has_offer(device) else Offer)

    def _send(self, device: int, kind: type[Offer | Ping]) -> None:
        self._sent_at[device] = time.monotonic()
        content: dict[str, Any] = self._offer | {
            "model": self._model,
            "feedback": self._feedback(device),
        }
        if not self._link.send(device, kind, **(content if kind is Offer else {})):
            self.expected.discard(device)

    def _pass_deadline(self, ready: set[int]) -> None:
        self.expected &= self._spoke
        self._is_overdue = True
        self._due = time.monotonic() + self._deadline_s
        if len(ready) < self._quorum:
            missing = name_devices(self._everyone - ready)
            message = "Round %d needs %d ready, and waits for %s"
            log.warning(message, self._offer["round"], self._quorum, missing)

    def _announce(self, missing: set[int]) -> None:
        if missing != self._missing:
            news = (
                f"goes on without {name_devices(missing)}" if missing else "has all devices again"
            )
            log.warning("Round %d %s", self._offer["round"], news)
        self._missing = missing
