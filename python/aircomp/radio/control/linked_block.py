"""A block that serves a control link from its own thread."""

import select
import threading
from abc import abstractmethod
from typing import Generic, TypeVar

import pmt

from ...runtime.message_block import MessageBlock
from ...runtime.pdu import Pmt
from .link import ControlLink

Link = TypeVar("Link", bound=ControlLink)
_POLL_S = 0.1


class LinkedBlock(MessageBlock, Generic[Link]):
    """Calls `serve()` when the link has mail, and ten times a second.

    A ZeroMQ socket belongs to one thread, so a second thread only watches its file descriptors and
    posts a message to the block.
    """

    def __init__(self, name: str, outputs: tuple[str, ...], **sinks: str) -> None:
        super().__init__(name, outputs, **sinks)
        self.add_input("doorbell")
        self._watcher: threading.Thread | None = None
        self._served = threading.Event()

    @abstractmethod
    def open_link(self) -> Link: ...

    @abstractmethod
    def serve(self) -> None: ...

    def on_start(self) -> None:
        self.link = self.open_link()
        self._watcher = threading.Thread(
            target=self._watch, args=[self.link.descriptors()], daemon=True
        )
        self._watcher.start()
        self.ring()

    def on_resume(self) -> None:
        raise ValueError("a radio node can't be locked and unlocked; stop and start it")

    def on_stop(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            self._served.set()
            watcher.join()
            self.link.close()
        super().on_stop()

    def ring(self) -> None:
        """Have `serve()` called. Sending needs this, as it can swallow the socket's signal."""
        self._post(pmt.intern("doorbell"), pmt.PMT_T)

    def on_doorbell(self, _: Pmt) -> None:
        self.serve()
        if self.link.has_mail:
            self.ring()
        self._served.set()

    def _watch(self, descriptors: list[int]) -> None:
        poller = select.poll()
        for descriptor in descriptors:
            poller.register(descriptor, select.POLLIN)
        while self._watcher:
            poller.poll(1000 * _POLL_S)
            self._served.clear()
            self.ring()
            while self._watcher and not self._served.wait(_POLL_S):
                pass
