"""Small flowgraphs around the blocks under test. Each runs under a timeout."""

import time
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pmt
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp.runtime.message_block import MessageBlock

TIMEOUT_S = 60
ANY_CHUNK = 10**7
BURST = "aircomp_burst"


def limit_chunks(chain, items):
    """Cap what each block produces at a time. GNU Radio 3.10.5 ignores a flowgraph's own cap."""
    for block in chain:
        block.set_max_noutput_items(items)


def run(flowgraph, *, timeout_s=TIMEOUT_S):
    """Run to the end, and fail if a block's error did not end the flowgraph."""
    deadline = time.monotonic() + timeout_s
    try:
        aircomp.run(flowgraph, timeout_s=timeout_s)
    except aircomp.FlowgraphError:
        assert time.monotonic() < deadline, "a block failed, but the flowgraph hung"
        raise


@dataclass
class Stream:
    """Samples, or rows of them, with tags as (offset, key, value)."""

    items: np.ndarray
    tags: list = field(default_factory=list)

    @property
    def headers(self):
        return [value for _, key, value in self.tags if key == BURST]

    def bursts(self):
        """Each burst as a stream of its own."""
        spans = [(at, at + value["length"]) for at, key, value in self.tags if key == BURST]
        return [
            Stream(
                self.items[start:end],
                [(at - start, *tag) for at, *tag in self.tags if start <= at < end],
            )
            for start, end in spans
        ]

    def with_headers(self, **changes):
        tags = [
            (at, key, value | changes if key == BURST else value) for at, key, value in self.tags
        ]
        return replace(self, tags=tags)

    def __add__(self, later):
        moved = [(at + len(self.items), *tag) for at, *tag in later.tags]
        return Stream(np.concatenate([self.items, later.items]), self.tags + moved)


def source_of(stream):
    """A block that plays a Stream, or an array without tags, once."""
    stream = stream if isinstance(stream, Stream) else Stream(np.asarray(stream))
    tags = [
        gr.tag_utils.python_to_tag((at, pmt.intern(key), pmt.to_pmt(value), pmt.PMT_F))
        for at, key, value in stream.tags
    ]
    width = int(np.prod(stream.items.shape[1:]))
    return blocks.vector_source_c(stream.items.astype(complex).ravel().tolist(), False, width, tags)


class Probe:
    """Records the stream that leaves a block."""

    def __init__(self, flowgraph, block):
        self._width = block.output_signature().sizeof_stream_item(0) // gr.sizeof_gr_complex
        self._sink = blocks.vector_sink_c(self._width)
        flowgraph.connect(block, self._sink)

    def stream(self):
        items = np.array(self._sink.data(), complex)
        tags = [(tag.offset, str(tag.key), pmt.to_python(tag.value)) for tag in self._sink.tags()]
        return Stream(
            items.reshape(-1, self._width) if self._width > 1 else items,
            sorted(tags, key=lambda tag: tag[:2]),
        )


def through(chain, *inputs, chunk=ANY_CHUNK):
    """The Stream that leaves a block, or a list of blocks, with these on its inputs."""
    chain = chain if isinstance(chain, list) else [chain]
    flowgraph = gr.top_block()
    for port, stream in enumerate(inputs):
        # A source with tags sends all of its items at once, so another block cuts them up.
        source = source_of(stream)
        cutter = blocks.copy(source.output_signature().sizeof_stream_item(0))
        flowgraph.connect(source, cutter, (chain[0], port))
        limit_chunks([cutter], chunk)
    limit_chunks(chain, chunk)
    if len(chain) > 1:
        flowgraph.connect(*chain)
    probe = Probe(flowgraph, chain[-1])
    run(flowgraph)
    return probe.stream()


class Rounds(MessageBlock):
    """Plays server and devices: sends each update once the last round's answers are in.

    `answers` names the ports on which a message is due each round, and `received[port]` holds them
    as (metadata, values). `before_round(number)` is called while nothing is in flight.
    """

    def __init__(self, updates, answers=("aggregate",), before_round=lambda number: None):
        super().__init__("rounds", outputs=("model", "update"))
        self._updates, self._answers, self._before_round = updates, answers, before_round
        self.received = defaultdict(list)
        for port in answers:
            setattr(self, f"on_{port}", lambda pdu, port=port: self._receive(port, pdu))
            self.add_input(port)

    def values(self, port="aggregate"):
        return np.array([values for _, values in self.received[port]])

    def on_start(self):
        self.received.clear()
        self._round = 0
        self._next_round()

    def _receive(self, port, pdu):
        is_real = pmt.is_f32vector(pmt.cdr(pdu))
        parts = pmt.car(pdu), pmt.cdr(pdu)
        self.received[port].append(
            aircomp.read_pdu(pdu) if is_real else tuple(map(pmt.to_python, parts))
        )
        if all(len(self.received[name]) == self._round for name in self._answers):
            self._next_round()

    def _next_round(self):
        if self._round == len(self._updates):
            return self.finish()
        self._round += 1
        self._before_round(self._round)
        self.publish("model", aircomp.make_pdu([], round=self._round))
        self.publish("update", aircomp.update_pdu(self._updates[self._round - 1], self._round))


class Loop:
    """A scheme's streaming chain, closed by `Rounds` over updates of (rounds, devices, n)."""

    def __init__(self, updates, answers=("aggregate",), before_round=lambda _: None, **settings):
        self.flowgraph = gr.top_block()
        self.chain = aircomp.Chain(self.flowgraph, devices=len(updates[0]), **settings)
        self.rounds = Rounds(updates, answers, before_round)
        self.chain.close_loop(self.rounds, self.rounds)
        if "energies" in answers:
            self.flowgraph.msg_connect(self.chain.receiver, "energies", self.rounds, "energies")

    def block(self, name):
        """The first block of that name."""
        return next(block for block in self.chain.blocks if block.name() == name)

    def probe(self, name):
        return Probe(self.flowgraph, self.block(name))

    def run(self, chunk=ANY_CHUNK):
        limit_chunks(self.chain.blocks, chunk)
        run(self.flowgraph)
        return self.rounds


def streamed(updates, chunk=ANY_CHUNK, **settings):
    """Each round's aggregate from the streaming chain."""
    return Loop(updates, **settings).run(chunk).values()


def streamed_energies(updates, chunk=ANY_CHUNK, **settings):
    """Each round's (n, 2) energies from the streaming chain."""
    rounds = Loop(updates, ("aggregate", "energies"), **settings).run(chunk)
    return rounds.values("energies").reshape(len(updates), -1, 2)


def sent(updates, block="ofdm_modulator", **settings):
    """The Stream that leaves one block of the chain in these rounds."""
    loop = Loop(updates, **settings)
    probe = loop.probe(block)
    loop.run()
    return probe.stream()
