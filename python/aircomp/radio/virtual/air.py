"""The air between virtual radios, which owns the true time.

Time moves only while the server waits for samples, and only as fast as the nodes react to them.
Devices hear the server and the server hears the devices, each through a Fading MAC. In a cell,
each device's radio has the transmit gain that Power Control gives it.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from ... import _native
from ...air.setup import AirSetup
from ...settings.groups import WaveformSettings
from ..bursts.pdus import Samples, chain_pdu, read_samples
from ..bursts.pipeline import Pipeline
from ..bursts.plan import plan_bursts
from ..configure import encoder_of
from ..settings import RadioSettings
from ..signals.frame import TICK_S, Frame
from .cable import Burst, Settled, Signal
from .settings import VirtualSettings
from .stages import Stages
from .station import Station, Transmission

Tap = Callable[[Station, Transmission], None]
"""Is shown the server's radio and each burst on the air, as it was sent."""

_LONGEST_STEP_S = 0.1
# Silence around a burst, for the channel's delays; in samples before oversampling.
_MARGIN = 64
# These describe the devices' signals at the server. A beacon that met them too would double the
# errors, and would fade out in a cell, where the server sends with the power that the rim needs.
_OF_THE_UPLINK = (
    "timing_error_s", "timing_jitter_s", "carrier_offset_hz", "carrier_spread_hz", "distances_m",
    "antennas",
)  # fmt: skip


class _Direction(Pipeline):
    """A Fading MAC. Those of one seed give a device the same fading."""

    def __init__(self, parts: AirSetup, channel: dict[str, Any]) -> None:
        given = parts.settings
        mac = _native.fading_mac(parts.waveform, given.devices, given.seed, **channel)
        self.source = _native.pdu_to_burst()
        super().__init__([self.source, mac, _native.burst_to_pdu()], "burst")


class Air(ExitStack):
    """Use it in a `with`, which runs its Fading MACs.

    Attributes:
        stations: the radios that are switched on, by number.
    """

    def __init__(self, settings: VirtualSettings, tap: Tap | None = None) -> None:
        super().__init__()
        parts = AirSetup(settings)
        channel = parts.channel() | {"snr_db": None}  # each radio adds its own noise
        both_ways = {name: channel[name] for name in channel.keys() - _OF_THE_UPLINK}
        self._uplink, self._downlink = _Direction(parts, channel), _Direction(parts, both_ways)
        control = _native.PowerLevels(_native.PowerSettings(**parts.power()))
        powers = map(control.relative_power, range(settings.devices))
        # Any scheme's header serves a MAC, and a user's encoder may not take a single value.
        plain = RadioSettings(**settings.part(WaveformSettings), scheme="sgma")
        free_phase = int(encoder_of(settings).free_phases)
        self._header = plan_bursts(plain, 1)[0] | {"free_phase": free_phase}
        self._stages = Stages(settings)
        self._frame = Frame(settings)
        self._gains = np.sqrt([1, *powers]) / settings.amplitude  # by radio
        self._margin = _MARGIN * settings.oversampling
        self._tap = tap
        self._pending: list[Transmission] = []
        self._beacons = 0
        self._beacon_s = 0.0
        self.stations: dict[int, Station] = {}
        self.now_s = 0.0

    def __enter__(self) -> "Air":
        self.enter_context(self._uplink)
        self.enter_context(self._downlink)
        return self

    def take_signal(self, station: Station, signal: Signal, samples: Samples) -> None:
        if isinstance(signal, Settled):
            station.settled = signal
        elif isinstance(signal, Burst) and (
            burst := station.accept(signal.position, samples, self.now_s)
        ):
            self._pending.append(burst)

    def switch_off(self, number: int) -> None:
        self._pending = [burst for burst in self._pending if burst.sender.number != number]
        self.stations.pop(number).cable.connection.close()

    def advance(self) -> None:
        """Move on, as long as the server needs it and no node is still reacting."""
        server = self.stations.get(0)
        while server and server.settled.now < server.settled.awaited and self._is_settled():
            self._step(server)

    def _is_settled(self) -> bool:
        radios = self.stations.values()
        return all(radio.delivered - radio.settled.now < self._frame.tick for radio in radios)

    def _step(self, server: Station) -> None:
        beacons = [burst for burst in self._pending if burst.sender is server]
        # A beacon is noticed within its own length, and its replies must be known in time.
        stops_s = [2 * beacon.end_s - beacon.start_s for beacon in beacons]
        stops_s += [server.time_s(server.settled.awaited), self.now_s + _LONGEST_STEP_S]
        self.now_s = max(self.now_s, min(stops_s)) + TICK_S
        for group in self._due_groups():
            self._carry(server, group)
        for station in self.stations.values():
            station.deliver(self.now_s)

    def _due_groups(self) -> Iterator[list[Transmission]]:
        """Bursts that overlap, as long as the first has begun."""
        pending = self._pending
        pending.sort(key=lambda burst: burst.start_s, reverse=True)
        while pending and pending[-1].start_s < self.now_s + self._margin / self._frame.rate:
            group = [pending.pop()]
            while pending and pending[-1].start_s < group[0].end_s:
                group.append(pending.pop())
            yield group

    def _carry(self, server: Station, group: list[Transmission]) -> None:
        uplink = [burst for burst in group if burst.sender is not server]
        for burst in group:
            if self._tap:
                self._tap(server, burst)
            if burst.sender is server:
                self._beacons, self._beacon_s = self._beacons + 1, burst.start_s
                for station in self.stations.values():
                    if station is not server:
                        self._fade(station, [burst])
        if uplink:
            self._fade(server, uplink)

    def _fade(self, receiver: Station, bursts: list[Transmission]) -> None:
        """A device has a channel to each of the server's antennas, drawn anew with each beacon.

        The server sends on the first, whose channel is the same both ways.
        """
        first = math.floor(receiver.position(bursts[0].start_s)) - self._margin
        length = math.ceil(receiver.position(max(b.end_s for b in bursts))) + self._margin - first
        signals: dict[int, Samples] = {}
        start = max(0, self._frame.samples(bursts[0].start_s - self._beacon_s))
        for burst in bursts:
            device = (burst.sender.number or receiver.number) - 1
            if burst.sender.number:
                sent = self._stages.sent(burst.samples, self._beacons, device, start)
                burst = replace(burst, samples=sent)
            samples = receiver.tune_in(burst, first, length, self._gains[burst.sender.number])
            signals[device] = np.add(signals[device], samples) if device in signals else samples
        entries = {
            "round": self._beacons,
            "devices": len(signals),
            "length": length,
            "start": start,
        }
        mac = self._downlink if receiver.number else self._uplink
        for device, samples in signals.items():
            header = self._header | entries | {"device": device}
            mac.post(mac.source, "burst", chain_pdu(header, samples))
        faded = [read_samples(mac.take()) for _ in range(receiver.antennas)]
        if receiver.number == 0:
            faded = [
                self._stages.received(row, self._beacons, antenna, start)
                for antenna, row in enumerate(faded)
            ]
        receiver.expect(first, np.stack(faded))
