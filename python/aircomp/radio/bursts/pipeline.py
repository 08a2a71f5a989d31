"""A small flowgraph that is called like a function."""

import queue
from typing import Any, TypeVar

import pmt
from gnuradio import gr

from ... import _native
from ...runtime.errors import FlowgraphError
from ...runtime.message_block import MessageBlock
from ...runtime.pdu import Pmt

Open = TypeVar("Open", bound="Pipeline")


class Pipeline:
    """Runs blocks in a row, for as long as it is open, and hands over the last one's messages."""

    def __init__(self, blocks: list[Any], port: str, fed: tuple[Any, str] | None = None) -> None:
        """`fed` is a further block and port that `post` will serve."""
        self._flowgraph = gr.top_block("pipeline", catch_exceptions=True)
        self._collector = _Collector()
        self._flowgraph.connect(*blocks)
        self._flowgraph.msg_connect(blocks[-1], port, self._collector, "message")
        if fed:
            self._flowgraph.msg_connect(self._collector, "unused", *fed)

    def __enter__(self: Open) -> Open:
        self._earlier_faults = _native.fault_count()
        self._flowgraph.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._flowgraph.stop()
        self._flowgraph.wait()

    @staticmethod
    def post(block: Any, port: str, message: Pmt) -> None:
        block._post(pmt.intern(port), message)

    def take(self) -> Pmt:
        while True:
            try:
                return self._collector.messages.get(timeout=0.1)
            except queue.Empty:
                if causes := _native.take_faults(self._earlier_faults):
                    raise FlowgraphError(causes[0]) from None


class _Collector(MessageBlock):
    def __init__(self) -> None:
        super().__init__("collector", outputs=("unused",))
        self.add_input("message")
        self.messages: queue.SimpleQueue[Pmt] = queue.SimpleQueue()

    def on_message(self, message: Pmt) -> None:
        self.messages.put(message)
