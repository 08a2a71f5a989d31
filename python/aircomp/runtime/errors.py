"""The exception that a failed block becomes, and its text. Light to import."""

import traceback
from types import TracebackType

from .own_code import own_place


class FlowgraphError(RuntimeError):
    """A block failed, and ended its flowgraph."""


def describe(error: BaseException, trace: TracebackType | None) -> str:
    """The text of the fault that an exception in a block's Python code becomes."""
    if isinstance(error, ValueError | OSError) or trace is None:
        return f"{error}{own_place(trace)}"
    place = traceback.extract_tb(trace)[-1]
    where = own_place(trace) or f" ({place.filename}, line {place.lineno})"
    return f"{type(error).__name__}: {error}{where}"
