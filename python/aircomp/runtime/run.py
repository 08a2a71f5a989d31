"""Running a flowgraph so that a block's failure becomes an exception."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from gnuradio.gr import top_block_wait_unlocked

from .. import _native
from . import supervision  # noqa: F401
from .errors import FlowgraphError
from .waiting import only_waits


@only_waits
def run(flowgraph: Any, timeout_s: float | None = None) -> None:
    """Run a `gr.top_block` to its end.

    Raises FlowgraphError with the first cause if one of our blocks failed. After `timeout_s` it
    stops the flowgraph and raises TimeoutError; Ctrl-C stops it and raises KeyboardInterrupt.
    """
    earlier = _native.fault_count()
    # The thread does both calls, so that Ctrl-C can't come between them.
    started = threading.Event()

    @only_waits
    def start_and_wait() -> None:
        try:
            flowgraph.start()
        finally:
            started.set()
        top_block_wait_unlocked(flowgraph._impl)

    with ThreadPoolExecutor(1) as pool:
        try:
            running = pool.submit(start_and_wait)
            in_time = bool(wait([running], timeout_s).done)
        finally:
            started.wait()
            flowgraph.stop()
            pool.shutdown()
            causes = _native.take_faults(earlier)
    running.result()
    if causes:
        raise FlowgraphError(causes[0])
    if not in_time:
        raise TimeoutError(f"the flowgraph was still running after {timeout_s} s")
