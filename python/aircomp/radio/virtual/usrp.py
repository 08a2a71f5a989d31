"""A USRP's source and sink, as one block, on a cable to the simulated air."""

import threading
from contextlib import suppress
from typing import Any

import numpy as np
import pmt

from ... import _native
from ...runtime.message_block import MessageBlock
from ...runtime.pdu import Pmt, make_dict, read_dict
from ..bursts.pdus import LENGTH_TAG, Clock, Samples, read_samples, samples_pdu
from ..nodes import Node
from .cable import Burst, Cable, Late, Listen, Settled
from .hardware import Hardware
from .settings import VirtualSettings


class virtual_usrp(Node):
    """Where UHD would drop samples or send them untimed, this ends the flowgraph with the cause.

    Stream in: bursts, each with `packet_len` and `tx_time` on its first sample and no tag on any
    other. Streams out, one for each antenna: samples, with `rx_time`, `rx_rate` and `rx_freq` on
    the first and after each overflow. All start together, lose the same samples and have the same
    tags. Out: `async_msgs`, for late bursts. In: the node's `progress`, for which the clock waits,
    so that a busy computer makes no burst late.
    """

    def __init__(self, settings: VirtualSettings, hardware: Hardware, cable: Cable) -> None:
        core = _Radio(settings, hardware, cable)
        super().__init__(core, 1, core.channels)
        sink = _native.burst_to_pdu(LENGTH_TAG)
        self.connect(self, sink)
        self.msg_connect(sink, "burst", self.core, "burst")
        self.expose_input(self.core, "progress")
        self.expose_outputs("async_msgs")


class _Radio(MessageBlock):
    def __init__(self, settings: VirtualSettings, hardware: Hardware, cable: Cable) -> None:
        channels = [f"rx{antenna}" for antenna in range(len(hardware.receive.front_ends))]
        super().__init__("virtual_usrp", outputs=(*channels, "async_msgs"))
        self.channels = channels
        self.add_input("burst")
        self.add_input("progress")
        self._hardware, self._cable = hardware, cable
        self._clock = Clock(hardware.epoch, settings.stream_rate)
        self._frequency_hz = settings.frequency_hz
        self._next_position: int | None = None
        self._bursts = 0
        self._progress: dict[str, Any] = {}

    def on_start(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()

    def on_burst(self, pdu: Pmt) -> None:
        position = self._position(pmt.dict_ref(pmt.car(pdu), pmt.intern("tx_time"), pmt.PMT_NIL))
        samples = read_samples(pdu)
        if not np.isfinite(samples).all():
            raise ValueError("a burst holds NaN or infinity")
        self._hardware.transmit.front_ends[0].apply(samples)
        self._cable.send(Burst(position=position), samples)
        self._bursts += 1
        self._settle()

    def on_progress(self, progress: Pmt) -> None:
        self._progress = read_dict(progress)
        self._settle()

    def _settle(self) -> None:
        """Progress can overtake the bursts that were sent before it."""
        if self._progress.get("bursts") == self._bursts:
            del self._progress["bursts"]
            self._cable.send(Settled(**self._progress))

    def _position(self, tag: Pmt) -> int:
        parts = [pmt.tuple_ref(tag, i) for i in range(pmt.length(tag))] if pmt.is_tuple(tag) else []
        if not (len(parts) == 2 and pmt.is_uint64(parts[0]) and pmt.is_real(parts[1])):
            raise ValueError("each burst needs a tx_time tag, a tuple of a uint64 and a double")
        whole, fraction = pmt.to_uint64(parts[0]), pmt.to_double(parts[1])
        if not 0 <= fraction < 1:
            raise ValueError(f"the fraction of a tx_time must be from 0 to 1, not {fraction}")
        return self._clock.position(whole, fraction)

    def _listen(self) -> None:
        with suppress(EOFError):
            while True:
                signal, samples = self._cable.receive()
                if isinstance(signal, Listen):
                    shape = len(self.channels), signal.count
                    rows = samples.reshape(shape) if len(samples) else np.zeros(shape, np.complex64)
                    self._hear(signal.position, rows)
                elif isinstance(signal, Late):
                    self._report_late(signal.position)
        self.finish()

    def _hear(self, position: int, rows: Samples) -> None:
        tags = {}
        if position != self._next_position:
            now = self._clock.time_tag(position)
            tags = {"rx_time": now, "rx_rate": self._clock.rate, "rx_freq": self._frequency_hz}
        self._next_position = position + rows.shape[1]
        for antenna, samples in enumerate(rows):
            self._hardware.receive.front_ends[antenna].apply(samples, position)
            self.publish(self.channels[antenna], samples_pdu(samples, **tags))

    def _report_late(self, position: int) -> None:
        due = pmt.to_python(self._clock.time_tag(position))
        event = make_dict(
            event_code=pmt.list1(pmt.intern("time_error")),
            time_spec=pmt.cons(pmt.from_long(due[0]), pmt.from_double(due[1])),
            channel=pmt.from_uint64(0),
        )
        self.publish("async_msgs", pmt.cons(pmt.intern("uhd_async_msg"), event))
