"""A source and a sink that know their own CPU time, so that it counts against neither side."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pmt
from gnuradio import aircomp, gr

from .job import Array, Job

BUFFER_BYTES = 2**20
_WORK_DONE = -1
TIMEOUT_S = 120
_PACKETS_PER_SECOND = 1000


class Source(gr.sync_block):
    """Repeats a pattern and its tags for `items` items: at once, or as a radio would at `rate`."""

    def __init__(
        self, pattern: Array, items: int = 0, tags: Sequence[Any] = (), rate: float | None = None
    ) -> None:
        super().__init__("source", None, [(pattern.dtype, pattern.shape[1:])])
        self.set_min_output_buffer(0, BUFFER_BYTES // pattern[0].nbytes)
        self._pattern, self._tags, self._rate = pattern, tags, rate
        self._items = items or len(pattern)
        self.cpu_s = 0.0

    def work(self, _: list[Array], outputs: list[Array]) -> int:
        sent = self.nitems_written(0)
        place = sent % len(self._pattern)
        count: int = min(len(outputs[0]), len(self._pattern) - place, self._items - sent)
        if self._rate:
            count = min(count, int(self._rate / _PACKETS_PER_SECOND))
            if sent == 0:
                self._start_s = time.perf_counter()
            time.sleep(max(0, self._start_s + (sent + count) / self._rate - time.perf_counter()))
        outputs[0][:count] = self._pattern[place : place + count]
        for tag in self._tags:
            if place <= tag.offset < place + count:
                self.add_item_tag(0, sent + tag.offset - place, tag.key, tag.value)
        self.cpu_s = time.thread_time()  # each run of a block has a new thread
        return count or _WORK_DONE


class Sink(gr.sync_block):
    """Drops what a row of blocks sends, or keeps it.

    A mapper waits for updates for ever, so after `items` the first block is told to end.
    """

    def __init__(self, blocks: Sequence[Any], items: float, keep: bool) -> None:
        size = blocks[-1].output_signature().sizeof_stream_item(0)
        super().__init__("sink", [(np.uint8, size)], None)
        self._first, self._items, self._keep = blocks[0], items, keep
        self.pieces: list[Array] = []
        self.tags: list[Any] = []
        self.cpu_s = 0.0

    def work(self, inputs: list[Array], _: list[Array]) -> int:
        count = len(inputs[0])
        if self._keep:
            self.pieces.append(inputs[0].ravel().copy())
            self.tags += self.get_tags_in_window(0, 0, count)
        if self.nitems_read(0) + count >= self._items:
            self._first._post(pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.from_long(1)))
        self.cpu_s = time.thread_time()
        return count

    def kept(self, dtype: type = np.complex64) -> Array:
        return np.concatenate(self.pieces).view(dtype)


class Line:
    """Blocks in a row. A Sink is added unless the last one has no stream output."""

    def __init__(self, *blocks: Any, items: float = np.inf, keep: bool = False) -> None:
        self.flowgraph = gr.top_block()
        self._blocks = list(blocks)
        if blocks[-1].output_signature().max_streams() != 0:
            self.sink = Sink(blocks, items, keep)
            self._blocks.append(self.sink)
        self.flowgraph.connect(*self._blocks)

    def run(self) -> None:
        aircomp.run(self.flowgraph, timeout_s=TIMEOUT_S)

    def overhead_s(self) -> float:
        return sum(block.cpu_s for block in self._blocks if isinstance(block, Source | Sink))

    def job(self, **checks: Any) -> Job:
        return Job(self.run, overhead_s=self.overhead_s, **checks)


def output_of(*blocks: Any, items: float = np.inf) -> Sink:
    line = Line(*blocks, items=items, keep=True)
    line.run()
    return line.sink


def response(samples: Array, *blocks: Any) -> Array:
    return output_of(Source(samples), *blocks).kept()
