"""The base of the blocks that number the rounds."""

from abc import abstractmethod

from .. import _native
from .message_block import MessageBlock


class RoundLeader(MessageBlock):
    """Keeps one round in flight, and calls `finish()` after the last.

    A run that was stopped, or failed, goes on at the next start with the round that was in flight.
    One that was complete begins anew.
    """

    is_open_loop = False
    """Whether it waits for no aggregate, so that their port may stay open."""

    def __init__(self, name: str, outputs: tuple[str, ...], **sinks: str) -> None:
        super().__init__(name, outputs, **sinks)
        self.add_input("aggregate", source="" if self.is_open_loop else "the receiver's")
        self.leads_rounds = True
        self._is_under_way = self._is_complete = False
        self._earlier_faults = 0

    @abstractmethod
    def begin_run(self) -> None:
        """Start the first round."""

    @abstractmethod
    def repeat_round(self) -> None:
        """Send the round in flight once more."""

    @abstractmethod
    def progress(self) -> str | None:
        """Such as "2 of 20 rounds", or None for a run without end."""

    def finish(self) -> None:
        self._is_under_way, self._is_complete = False, True
        super().finish()

    def on_start(self) -> None:
        self._earlier_faults = _native.fault_count()
        if self._is_under_way:
            return self.repeat_round()
        if self._is_complete and self.was_unlocked():
            return self.finish()
        self._is_under_way, self._is_complete = True, False
        try:
            self.begin_run()
        except BaseException:
            self._is_under_way = False
            raise

    def on_stop(self) -> None:
        has_cause = _native.fault_count() > self._earlier_faults
        if self._is_under_way and self.has_ended() and not has_cause and self.progress():
            _native.record_fault(
                f"{self.name()}: the flowgraph ended after {self.progress()}. A block that ends,"
                " such as a Head or a source that runs out, ends all that are wired to it"
            )
        super().on_stop()
