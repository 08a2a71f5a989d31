"""Tells whether any Python thread could still give a flowgraph something to do."""

import sys
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from gnuradio import gr

_Function = TypeVar("_Function", bound=Callable[..., Any])

_waiter = sys.modules[gr.top_block.__module__]._top_block_waiter
_waiting_code = {_waiter.wait.__code__, _waiter.run.__code__}


def only_waits(function: _Function) -> _Function:
    """Marks a function that does nothing to a flowgraph but wait for its end."""
    _waiting_code.add(function.__code__)
    return function


def all_threads_wait() -> bool:
    return all(
        any(frame.f_code in _waiting_code for frame, _ in traceback.walk_stack(innermost))
        for innermost in sys._current_frames().values()
    )
