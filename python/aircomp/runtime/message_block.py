"""The base of blocks that are written in Python and have only message ports."""

import sys
import time

import pmt

from .. import _native
from .pdu import Pmt


class MessageBlock(_native.MessageBlock):
    """A block whose exceptions end the flowgraph with their cause.

    `add_input("x")` sends that port's messages to `on_x()`. All hooks run in the block's thread.
    A long handler raises InterruptedError once `is_stopping()`, and gets its message again if the
    flowgraph was only locked.
    """

    def __init__(self, name: str, outputs: tuple[str, ...], **sinks: str) -> None:
        """`sinks` says, by port, what an output must be connected to."""
        super().__init__(name, self)
        self._ports = {port: pmt.intern(port) for port in outputs}
        for port in outputs:
            self.add_output(port, sinks.get(port, ""))

    def publish(self, port: str, message: Pmt) -> None:
        self.message_port_pub(self._ports[port], message)

    def has_listener(self, port: str) -> bool:
        return not pmt.is_null(self.message_subscribers(self._ports[port]))

    def on_start(self) -> None:
        """Called when the flowgraph starts."""

    def on_resume(self) -> None:
        """Called when a run goes on after the flowgraph's lock() and unlock()."""

    def on_stop(self) -> None:
        """Called when the block ends or the flowgraph is locked. Overrides must call it."""
        # A script made by Companion would otherwise keep a dead flowgraph's window open.
        qt = sys.modules.get("PyQt5.QtCore")
        if qt and _native.fault_count() and (application := qt.QCoreApplication.instance()):
            qt.QMetaObject.invokeMethod(application, "closeAllWindows", qt.Qt.QueuedConnection)


class Pace:
    """Keeps a message loop under a number of rounds a second, or lets it run free at 0."""

    def __init__(self, rounds_per_second: float) -> None:
        if not rounds_per_second >= 0:
            raise ValueError(f"rounds_per_second must be 0 or more, not {rounds_per_second}")
        self._period_s = 1 / rounds_per_second if rounds_per_second else 0.0
        self._due = 0.0

    def wait(self) -> None:
        """Sleep until the next round is due, or the flowgraph stops."""
        while (left_s := self._due - time.monotonic()) > 0 and not MessageBlock.is_stopping():
            time.sleep(min(left_s, 0.05))
        self._due = time.monotonic() + self._period_s
