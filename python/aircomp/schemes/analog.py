"""Values or signs on pre-corrected subcarriers, read by a matched filter."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from ..settings.groups import AnalogSettings, Kind
from .combining import combined, combiner
from .parts import Decoder, Encoder, Values
from .round import Round, Symbols
from .scheme import Scheme

Payload = Literal["value", "sign"]
Precorrection = Literal["none", "phase", "inversion"]


class _Analog(AnalogSettings):
    """What both ends agree on."""

    payload: Payload = "value"
    scramble: bool = False

    def _format(self: Any) -> dict[str, Any]:
        return {"payload": self.payload, "scramble": self.scramble, "seed": self.link.seed}


class AnalogEncoder(_Analog, Encoder):
    """The Analog Mapper. With several antennas, it corrects for the channel to their `combiner`."""

    precorrection: Precorrection = "phase"
    error_memory: bool = False
    long_memory: bool = False
    orthogonal: bool = False

    common_gain = None

    @property
    def needs_channel(self) -> bool:  # type: ignore[override]
        return self.precorrection != "none"

    @property
    def needs_only_phases(self) -> bool:  # type: ignore[override]
        return self.precorrection == "phase"

    @property
    def takes_turns(self) -> bool:  # type: ignore[override]
        return self.orthogonal

    @property
    def scaled(self) -> Literal["amplitude"]:
        return "amplitude"

    def encode(self, values: Values, round: Round) -> ArrayLike:
        mapper = self._new_mapper()
        memory = round.memory("", values.shape) if self.error_memory else None
        if memory is not None and round.number > 1:
            mapper.set_memory(memory)
        symbols, round.report = mapper.encode(
            values, round.number, None, self._csi(round), round.subcarriers
        )
        if memory is not None:
            memory[:] = mapper.memory().reshape(memory.shape)
        return symbols

    def compiled(self) -> _native.Mapper | None:
        return self._new_mapper() if self._is_compiled() else None

    def blocks(self) -> list[Any]:
        if not self._is_compiled():
            return []
        return [
            _native.analog_mapper(self.waveform, **self._mapping()),
            _native.ofdm_modulator(self.waveform),
        ]

    def _is_compiled(self) -> bool:
        return type(self).encode is AnalogEncoder.encode and self.link.antennas == 1

    def _csi(self, round: Round) -> _native.ChannelState | None:
        if round.csi is None or self.link.antennas == 1:
            return round.csi
        round.side["combiner"] = combiner(round.csi.responses)
        channels = combined(round.csi.responses, round.side["combiner"])
        # No formula gives the combined channel's statistics, so the round's own stand in for them.
        trust = 1 / (1 + round.csi.error_variance)
        sizes = np.abs(channels)
        chance = max(float(np.mean(sizes**2 >= self.threshold)), 1 / sizes.size)
        return _native.ChannelState(channels, trust * float(sizes.mean()), chance, trust)

    def _mapping(self) -> dict[str, Any]:
        names = (
            "precorrection",
            "error_memory",
            "long_memory",
            "orthogonal",
            "threshold",
            "energy_gain",
        )
        return self._format() | {name: getattr(self, name) for name in names}

    def _new_mapper(self) -> _native.Mapper:
        return _native.AnalogMapper(self.waveform, _native.AnalogSettings(**self._mapping()))


class MatchedFilter(_Analog, Decoder):
    """The Matched-Filter Aggregator, behind the `combiner` that an `AnalogEncoder` chose."""

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return "sign" if self.payload == "sign" else "mean"

    def decode(self, received: Symbols, round: Round) -> ArrayLike:
        weights = round.side.get("combiner", np.full((len(received), 1), 1 / len(received)))
        summed = (received * weights[:, None]).sum(axis=0, keepdims=True)
        matched = self._new_filter()
        return matched.decode(
            summed, round.number, round.size, matched.values_per_symbol, round.report
        )[0]

    def compiled(self) -> _native.Decoder | None:
        return self._new_filter() if self._is_compiled() else None

    def blocks(self) -> list[Any]:
        if not self._is_compiled():
            return []
        return [_native.matched_filter_aggregator(self.waveform, self.unbiased, **self._format())]

    def _is_compiled(self) -> bool:
        return type(self).decode is MatchedFilter.decode and self.link.antennas == 1

    def _new_filter(self) -> _native.MatchedFilter:
        return _native.MatchedFilter(
            self.waveform, _native.AnalogFormat(**self._format()), self.unbiased
        )


class AnalogScheme(Scheme):
    """An `AnalogEncoder` and its `MatchedFilter`."""

    def __init__(
        self,
        payload: Payload = "value",
        precorrection: Precorrection = "phase",
        scramble: bool = False,
        error_memory: bool = False,
        orthogonal: bool = False,
        *,
        long_memory: bool = False,
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        encoder = AnalogEncoder(
            payload=payload,
            scramble=scramble,
            precorrection=precorrection,
            error_memory=error_memory,
            long_memory=long_memory,
            orthogonal=orthogonal,
        )
        super().__init__(
            encoder, MatchedFilter(payload=payload, scramble=scramble), defaults=defaults or {}
        )
