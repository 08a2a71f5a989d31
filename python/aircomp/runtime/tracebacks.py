"""Showing the user of a generated script a cause, where Python would show our call stack."""

import sys
import traceback
from pathlib import Path
from types import TracebackType

from .own_code import own_place

_PACKAGE = str(Path(__file__).parents[1])


def shorten_tracebacks() -> None:
    """From now on, bad data or settings that this module refuses end the program with one line."""
    usual = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(trace)]
        if kind is ValueError and files and files[-1].startswith(_PACKAGE):
            print(f"Error: {error}{own_place(trace)}", file=sys.stderr)
        else:
            usual(kind, error, trace)

    sys.excepthook = show
