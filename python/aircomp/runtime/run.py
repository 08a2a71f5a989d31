"""Running a flowgraph so that a block's failure becomes an exception."""

import threading
from typing import Any

from gnuradio.gr import top_block_wait_unlocked

from .. import _native
from .errors import FlowgraphError


def run(flowgraph: Any, timeout_s: float | None = None, max_noutput_items: int = 10**7) -> None:
    """Run a `gr.top_block` to its end.

    Raises FlowgraphError with the first cause if one of our blocks failed. After `timeout_s` it
    stops the flowgraph and raises TimeoutError; Ctrl-C stops it and raises KeyboardInterrupt.
    """
    earlier = _native.fault_count()
    ended = threading.Event()

    def wait() -> None:
        top_block_wait_unlocked(flowgraph._impl)
        ended.set()

    flowgraph.start(max_noutput_items)
    threading.Thread(target=wait, daemon=True).start()
    try:
        in_time = ended.wait(timeout_s)
    finally:
        if not ended.is_set():
            flowgraph.stop()
            ended.wait()
        causes = _native.take_faults(earlier)
    if causes:
        raise FlowgraphError(causes[0])
    if not in_time:
        raise TimeoutError(f"the flowgraph was still running after {timeout_s} s")
