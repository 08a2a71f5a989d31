"""Gives each running flowgraph that has one of our blocks a supervisor, and a clean end.

A block can't reach its flowgraph, and Companion's scripts call only `gr.top_block`'s own methods.
So importing this module wraps `start` and `unlock`. They act as before on other flowgraphs.
"""

import threading
import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any

from gnuradio import gr

from .. import _native


class _Supervision:
    """Must not refer to the Python flowgraph, whose end it waits for."""

    def __init__(self, flowgraph: Any) -> None:
        self._native_flowgraph = flowgraph._impl
        self.supervisor: _native.Supervisor | None = None
        weakref.finalize(flowgraph, self._end)

    def _end(self) -> None:
        """Called when the flowgraph is dropped, or Python exits.

        GNU Radio would wait for the blocks while it holds the GIL, which they need in order to end.
        """
        self.supervisor = None
        gr.top_block_stop_unlocked(self._native_flowgraph)
        if threading.current_thread() is threading.main_thread():
            gr.top_block_wait_unlocked(self._native_flowgraph)
        else:  # the collector may be running in one of the blocks
            waiting = {"target": gr.top_block_wait_unlocked, "args": [self._native_flowgraph]}
            threading.Thread(**waiting, daemon=False).start()


_supervisions: weakref.WeakKeyDictionary[Any, _Supervision] = weakref.WeakKeyDictionary()


def _supervised(method: Callable[..., None]) -> Callable[..., None]:
    @wraps(method)
    def call_and_supervise(flowgraph: Any, *arguments: Any, **keywords: Any) -> None:
        if earlier := _supervisions.get(flowgraph):
            earlier.supervisor = None
        method(flowgraph, *arguments, **keywords)
        supervisor = _native.Supervisor(flowgraph._impl)
        if supervisor.is_needed:
            if flowgraph not in _supervisions:
                _supervisions[flowgraph] = _Supervision(flowgraph)
            _supervisions[flowgraph].supervisor = supervisor

    return call_and_supervise


gr.top_block.start = _supervised(gr.top_block.start)
gr.top_block.unlock = _supervised(gr.top_block.unlock)
