"""A scheme is a choice of parts. Each kind says how to build them, as a link and as blocks."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from .. import _native
from .ideal import IdealLink
from .settings import SchemeSettings
from .shaping import coefficients_for, fdss_shaper


@dataclass(frozen=True)
class Ends:
    """A scheme's blocks in stream order, from the mapper to the modulator and after the channel."""

    transmitter: list[Any]
    receiver: list[Any]
    coherent: bool
    """Whether the mapper takes `csi` and sends `gain`."""


class Scheme(ABC):
    @property
    @abstractmethod
    def gives_signs(self) -> bool:
        """Whether the aggregate is the majority of the signs, rather than the mean."""

    backoff_db: float | None = None
    """The default output back-off; None is a linear amplifier."""

    has_waveform = True

    @abstractmethod
    def link(self, common: _native.LinkSettings, settings: SchemeSettings) -> Any:
        """The object that computes rounds for `Link`."""

    def ends(self, waveform: _native.Waveform, settings: SchemeSettings) -> Ends | None:
        """The streaming blocks, or None if the scheme has no waveform."""
        return None


@dataclass(frozen=True)
class VoteScheme(Scheme):
    """Signs as one of two spread bins, read by an energy detector with no channel knowledge."""

    spreading: str | ArrayLike = "chirp"
    backoff_db: float | None = 3.3

    @property
    def gives_signs(self) -> bool:
        return True

    def link(self, common: _native.LinkSettings, settings: SchemeSettings) -> Any:
        return _native.VoteLink(common, coefficients_for(common.waveform, self.spreading))

    def ends(self, waveform: _native.Waveform, settings: SchemeSettings) -> Ends:
        return Ends(
            transmitter=[
                _native.csc_mapper(waveform, settings.seed),
                fdss_shaper(waveform, "shape", self.spreading),
                _native.ofdm_modulator(waveform),
            ],
            receiver=[
                _native.ofdm_demodulator(waveform),
                fdss_shaper(waveform, "match", self.spreading),
                _native.energy_detector_mv(waveform),
            ],
            coherent=False,
        )


@dataclass(frozen=True)
class AnalogScheme(Scheme):
    """Values or signs on pre-corrected subcarriers, read by a matched filter."""

    payload: Literal["value", "sign"] = "value"
    precorrection: Literal["none", "phase", "inversion"] = "phase"
    scramble: bool = False
    error_memory: bool = False
    orthogonal: bool = False

    @property
    def gives_signs(self) -> bool:
        return self.payload == "sign"

    def link(self, common: _native.LinkSettings, settings: SchemeSettings) -> Any:
        mapping = _native.AnalogSettings(**self._mapping(settings))
        return _native.AnalogLink(common, mapping, settings.unbiased)

    def ends(self, waveform: _native.Waveform, settings: SchemeSettings) -> Ends:
        return Ends(
            transmitter=[
                _native.analog_mapper(waveform, **self._mapping(settings)),
                _native.ofdm_modulator(waveform),
            ],
            receiver=[
                _native.matched_filter_aggregator(
                    waveform, settings.unbiased, **self._format(settings)
                )
            ],
            coherent=True,
        )

    def _format(self, settings: SchemeSettings) -> dict[str, Any]:
        return {"payload": self.payload, "scramble": self.scramble, "seed": settings.seed}

    def _mapping(self, settings: SchemeSettings) -> dict[str, Any]:
        return self._format(settings) | {
            "precorrection": self.precorrection,
            "error_memory": self.error_memory,
            "orthogonal": self.orthogonal,
            "threshold": settings.threshold,
            "energy_gain": settings.energy_gain,
        }


@dataclass(frozen=True)
class IdealScheme(Scheme):
    """The exact mean or majority, with no air between."""

    majority: bool
    has_waveform = False

    @property
    def gives_signs(self) -> bool:
        return self.majority

    def link(self, common: _native.LinkSettings, settings: SchemeSettings) -> Any:
        return IdealLink(self.majority)


SCHEMES: dict[str, Scheme] = {
    "csc-mv": VoteScheme(),
    "sgma": AnalogScheme(),
    "obda": AnalogScheme(payload="sign", precorrection="inversion"),
    "obda-scrambled": AnalogScheme(payload="sign", precorrection="inversion", scramble=True),
    "baa": AnalogScheme(precorrection="inversion"),
    "ecesa": AnalogScheme(precorrection="inversion", error_memory=True),
    "fdm": AnalogScheme(orthogonal=True),
    "ideal-mean": IdealScheme(majority=False),
    "ideal-majority": IdealScheme(majority=True),
}


def find_scheme(name: str) -> Scheme:
    if name not in SCHEMES:
        raise ValueError(f'scheme must be one of {", ".join(SCHEMES)}, not "{name}"')
    return SCHEMES[name]
