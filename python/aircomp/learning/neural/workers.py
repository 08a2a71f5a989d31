"""One single-threaded PyTorch worker a core."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import torch

Job = TypeVar("Job")
Result = TypeVar("Result")

# Just under the most that glibc's adaptive mmap threshold can reach (mallopt(3)).
_LARGE_BLOCK_BYTES = 31 * 2**20


class Workers:
    """Runs whole jobs side by side.

    Splitting each operator over the cores would waste time at its barriers, and would make the
    order of its sums, and so the result, depend on the number of cores.
    """

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, "aircomp-torch", initializer=_prepare_thread)

    def map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
        threads = torch.get_num_threads()
        try:
            return list(self._pool.map(work, jobs))
        finally:
            # A starting worker also changed the count that the program's new threads inherit.
            torch.set_num_threads(threads)

    def alone(self, work: Callable[[], Result]) -> Result:
        """Run on a worker, as the caller's thread would spread the work over every core."""
        return self.map(lambda job: job(), [work])[0]


def _prepare_thread() -> None:
    torch.get_num_threads()  # PyTorch sets a thread up on first use, which would undo the next line
    torch.set_num_threads(1)
    # Once it has freed a block this large, glibc keeps the activations' memory between batches.
    # Otherwise it hands the pages back, and each batch faults them in again.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
