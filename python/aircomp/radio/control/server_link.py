"""The server's end of the control link."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import zmq
from numpy.typing import ArrayLike
from zmq.auth.thread import ThreadAuthenticator

from ..settings import RadioSettings
from .keys import SERVER, Keyring, device_name
from .link import ControlLink, log
from .messages import DOWNLINK, MAX_UPLINK_BYTES, UPLINK, Order, Ping, Refusal, Status


class _Admission(NamedTuple):
    keys: set[str]

    def callback(self, domain: str, key: bytes) -> bool:
        return key.decode() in self.keys


class ServerLink(ControlLink):
    """Admits one peer for each device number, if its settings and its key are right."""

    def __init__(self, settings: RadioSettings, peers: int) -> None:
        keyring = settings.key_folder and Keyring(settings.key_folder, SERVER)
        self._keys = keyring and {k: keyring.peer(device_name(k)).decode() for k in range(peers)}
        super().__init__(settings, zmq.ROUTER, MAX_UPLINK_BYTES)
        self._shared = settings.shared()
        self._peers = peers
        self._routes: dict[int, tuple[bytes, str]] = {}
        self._authenticator: ThreadAuthenticator | None = None
        self._socket.router_mandatory = True
        if keyring and self._keys:
            self._authenticator = ThreadAuthenticator(self._context)
            self._authenticator.start()
            # Given the folder instead, pyzmq would take its path for a glob pattern.
            self._authenticator.configure_curve_callback("*", _Admission({*self._keys.values()}))
            self._socket.curve_secretkey = keyring.secret
            self._socket.curve_server = True
        try:
            self._socket.bind(self._address)
        except zmq.ZMQError as error:
            self.close()
            raise OSError(f"can't listen on {self._address}: {zmq.strerror(error.errno)}") from None

    @property
    def session(self) -> str:
        return self._stamps.session

    def close(self) -> None:
        if self._authenticator:
            self._authenticator.stop()
        super().close()

    def receive(self) -> Iterator[Status]:
        """The valid messages that have come."""
        for route, *frames in self._arrivals():
            try:
                status = self._authentic(frames)
                self._seat(route.bytes, status)
            except ValueError as cause:
                self._refuse(cause)
            else:
                yield status

    def send(self, device: int, kind: type[Order], model: ArrayLike = (), **fields: Any) -> bool:
        """Returns whether the device is connected. The message is lost if its queue is full."""
        if device in self._routes and not self._send(*self._routes[device], kind, model, **fields):
            del self._routes[device]
        return device in self._routes

    def _send(
        self, route: bytes, to: str, kind: type[Order], model: ArrayLike = (), **fields: Any
    ) -> bool:
        data = DOWNLINK.encode(kind(to=to, **self._stamps.next(), **fields), model)
        try:
            self._socket.send_multipart([route, data], zmq.NOBLOCK)
        except zmq.ZMQError as error:
            return error.errno == zmq.EAGAIN
        return True

    def _authentic(self, frames: list[zmq.Frame]) -> Status:
        if len(frames) != 1:
            raise ValueError("it has several parts")
        status, _ = UPLINK.decode(frames[0].bytes)
        properties: Any = frames[0]  # pyzmq's annotations lack those that have names
        if self._keys and properties.get("User-Id") != self._keys.get(status.device):
            raise ValueError("its key is not that device's")
        self._stamps.admit(status)
        return status

    def _seat(self, route: bytes, status: Status) -> None:
        if cause := self._mismatch(status):
            log.warning("Turned device %d away: %s", status.device, cause)
            self._send(route, status.session, Refusal, cause=cause)
            raise ValueError("its settings differ")
        _, holder = self._routes.get(status.device, (route, status.session))
        if holder != status.session and self.send(status.device, Ping):
            raise ValueError(f"another host is connected as device {status.device}")
        self._routes[status.device] = route, status.session

    def _mismatch(self, status: Status) -> str | None:
        for name, ours in self._shared.items():
            if (theirs := status.settings.get(name)) != ours:
                return f"its {name} is {theirs}, but the server's is {ours}"
        if status.device >= self._peers:
            return f"the server's devices are numbered 0 to {self._peers - 1}"
        return None
