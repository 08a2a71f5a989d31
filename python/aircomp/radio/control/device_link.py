"""A device's end of the control link."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import zmq
from numpy.typing import NDArray
from zmq.utils.monitor import recv_monitor_message

from ..settings import RadioSettings
from .keys import SERVER, Keyring, device_name
from .link import HEARTBEAT_S, ControlLink, log
from .messages import DOWNLINK, MAX_DOWNLINK_BYTES, UPLINK, Order, Status

_REDIAL_S = 5.0


class DeviceLink(ControlLink):
    """Keeps the server told of the device's status, through any number of restarts.

    It waits for its first server without limit. One that it has lost may have said a farewell that
    never came, so `beat` gives up on that after `patience_s`.
    """

    def __init__(self, settings: RadioSettings, device: int) -> None:
        keyring = settings.key_folder and Keyring(settings.key_folder, device_name(device))
        server_key = keyring and keyring.peer(SERVER)
        super().__init__(settings, zmq.DEALER, MAX_DOWNLINK_BYTES)
        self._status: dict[str, Any] = {"device": device, "settings": settings.shared()}
        self._beat_due = 0.0
        self._redial_due = time.monotonic() + _REDIAL_S
        self._has_complained = self._has_met_server = self._is_connected = False
        self._patience_s, self._contact_at = settings.patience_s or math.inf, 0.0
        # The option `immediate` would also tell whether there is a connection, but with it ZeroMQ
        # throws away what is unread when the server hangs up, such as its farewell.
        self._monitor = self._socket.get_monitor_socket(
            zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
        )
        if keyring:
            self._socket.curve_publickey = keyring.public
            self._socket.curve_secretkey = keyring.secret
            self._socket.curve_serverkey = server_key
        try:
            self._socket.connect(self._address)
        except zmq.ZMQError as error:
            self.close()
            raise OSError(f"can't call {self._address}: {zmq.strerror(error.errno)}") from None

    def descriptors(self) -> list[int]:
        return [*super().descriptors(), int(self._monitor.fd)]

    def close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close()
        self._socket.linger = 0  # a last status is of no use
        super().close()

    def receive(self) -> Iterator[tuple[Order, NDArray[np.float32]]]:
        """The valid messages that have come, each with its array."""
        for frames in self._arrivals():
            try:
                if len(frames) != 1:
                    raise ValueError("it has several parts")
                order, model = DOWNLINK.decode(frames[0].bytes)
                if order.to != self._stamps.session:
                    raise ValueError("it was meant for another device or an earlier run")
                self._stamps.admit(order)
            except ValueError as cause:
                self._refuse(cause)
            else:
                self._note_contact()
                self._has_complained = False
                yield order, model

    def report(self, **changes: Any) -> None:
        """Change the status, and send it."""
        self._status |= changes
        self._beat_due = 0.0
        self.beat()

    def beat(self) -> None:
        """Send the status, if it is due."""
        self._follow_connection()
        now = time.monotonic()
        if now < self._beat_due:
            return
        if self._is_connected and self._send_status():  # no old status waits for a connection
            self._beat_due = now + HEARTBEAT_S
            self._note_contact()
        elif self.has_mail:
            return
        elif self._has_met_server and now > self._contact_at + self._patience_s:
            raise ConnectionError(
                f"the server at {self._address} has been gone for {self._patience_s:g} s, so"
                " it has finished or failed; raise patience_s to wait longer for a restart"
            )
        elif now > self._redial_due:
            self._redial()

    def _follow_connection(self) -> None:
        while self._monitor.poll(0):
            event = recv_monitor_message(self._monitor)["event"]
            self._is_connected = event == zmq.EVENT_HANDSHAKE_SUCCEEDED
            if self._is_connected:
                self._has_met_server = True
                self._note_contact()

    def _send_status(self) -> bool:
        status = Status(**self._stamps.next(), **self._status)
        try:
            self._socket.send(UPLINK.encode(status), zmq.NOBLOCK)
        except zmq.Again:
            return False
        return True

    def _note_contact(self) -> None:
        self._contact_at = time.monotonic()
        self._redial_due = self._contact_at + _REDIAL_S

    def _redial(self) -> None:
        """ZeroMQ redials by itself, except after a refused handshake or an oversized message."""
        if not self._has_complained:
            log.warning("No server at %s, or it refuses our keys; still trying", self._address)
        self._has_complained, self._is_connected = True, False
        self._redial_due = time.monotonic() + _REDIAL_S
        with suppress(zmq.ZMQError):
            self._socket.disconnect(self._address)
        self._socket.connect(self._address)
