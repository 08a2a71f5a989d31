"""What both ends of the control link share."""

import logging
from collections import Counter
from collections.abc import Iterator

import zmq

from ..settings import RadioSettings
from .addresses import checked_address
from .messages import Stamps

log = logging.getLogger("aircomp")

HEARTBEAT_S = 0.5
_MESSAGES_AT_A_TIME = 256


class ControlLink:
    """A socket that never blocks. One thread uses it at a time.

    Attributes:
        refusals: how many messages were refused, by cause.
    """

    def __init__(self, settings: RadioSettings, socket_type: int, max_bytes: int) -> None:
        self.refusals: Counter[str] = Counter()
        self._address = checked_address(settings.address, settings.key_folder)
        self._stamps = Stamps()
        self._context = zmq.Context()
        self._socket = self._context.socket(socket_type)
        self._socket.maxmsgsize = max_bytes  # ZeroMQ drops a peer that announces more
        self._socket.sndhwm = self._socket.rcvhwm = 16
        self._socket.linger = 1000
        # These notice a host that lost its power or its cable.
        self._socket.heartbeat_ivl = 2000
        self._socket.heartbeat_timeout = 30_000

    def descriptors(self) -> list[int]:
        """One becomes readable when the link may have changed."""
        return [int(self._socket.fd)]

    @property
    def has_mail(self) -> bool:
        return bool(self._socket.poll(0))

    def close(self) -> None:
        self._socket.close()
        self._context.term()

    def _arrivals(self) -> Iterator[list[zmq.Frame]]:
        for _ in range(_MESSAGES_AT_A_TIME):
            if not self.has_mail:
                return
            yield self._socket.recv_multipart(copy=False)

    def _refuse(self, cause: ValueError) -> None:
        self.refusals[str(cause)] += 1
        if self.refusals[str(cause)] == 1:
            log.warning("Refused a control message: %s", cause)
