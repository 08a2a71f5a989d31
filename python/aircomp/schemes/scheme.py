"""A scheme is a choice of parts. Each kind says how to build them, as a link and as blocks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from numpy.typing import ArrayLike

from .. import _native
from .ideal import IdealLink
from .settings import Kind, LinkSettings, VoteSettings
from .shaping import coefficients_for, fdss_shaper

LEARNING_DEFAULTS = (
    "update", "step", "step_rule", "averaging", "momentum", "fraction", "local_steps", "local_step",
)  # fmt: skip


@dataclass(frozen=True)
class Ends:
    """A scheme's blocks in stream order, from the mapper to the modulator and after the channel."""

    transmitter: list[Any]
    receiver: list[Any]
    coherent: bool
    """Whether the mapper takes `csi`."""
    sends_gain: bool
    """Whether the mapper's `gain` goes to the receiver."""


@dataclass(frozen=True)
class Scheme(ABC):
    defaults: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """Settings, of the link or of learning, that it has unless the user gives others."""

    has_waveform: ClassVar[bool] = True
    needs_channel: ClassVar[bool] = False
    foreign_settings: ClassVar[tuple[str, ...]] = ()
    """Those that it would silently ignore, and so refuses."""

    def __post_init__(self) -> None:
        allowed = {*LinkSettings.model_fields, *LEARNING_DEFAULTS} - {"scheme"}
        if unknown := self.defaults.keys() - allowed:
            raise ValueError(f"{min(unknown)} is no setting for which a scheme can have a default")

    @property
    @abstractmethod
    def gives_signs(self) -> bool:
        """Whether the aggregate stands for the majority of the signs, rather than the mean."""

    @property
    def has_guard(self) -> bool:
        return False

    def kind(self, settings: VoteSettings) -> Kind:
        return "sign" if self.gives_signs else "mean"

    @abstractmethod
    def link(self, common: _native.LinkSettings, settings: LinkSettings) -> Any:
        """The object that computes rounds for `Link`."""

    def ends(self, waveform: _native.Waveform, settings: LinkSettings) -> Ends | None:
        """The streaming blocks, or None if the scheme has no waveform."""
        return None


@dataclass(frozen=True)
class VoteScheme(Scheme):
    """Votes in one of two bins, read by an energy detector with no channel knowledge."""

    spreading: str | ArrayLike | None = "chirp"
    """As for the FDSS Shaper, or None to put the votes on the subcarriers themselves."""
    payload: Literal["vote", "dither"] = "vote"

    @property
    def has_guard(self) -> bool:
        return self.spreading is not None

    @property
    def gives_signs(self) -> bool:
        return self.payload == "vote"

    def kind(self, settings: VoteSettings) -> Kind:
        return "soft" if settings.soft else super().kind(settings)

    def link(self, common: _native.LinkSettings, settings: LinkSettings) -> Any:
        return _native.VoteLink(common, self._mapping(common.waveform, settings), settings.soft)

    def ends(self, waveform: _native.Waveform, settings: LinkSettings) -> Ends:
        def shaper(mode: str) -> list[Any]:
            return [] if self.spreading is None else [fdss_shaper(waveform, mode, self.spreading)]

        mapper = _native.csc_mapper(waveform, self._mapping(waveform, settings))
        detector = _native.energy_detector_mv(waveform, settings.soft, **self._format(settings))
        return Ends(
            transmitter=[mapper, *shaper("shape"), _native.ofdm_modulator(waveform)],
            receiver=[_native.ofdm_demodulator(waveform), *shaper("match"), detector],
            coherent=False,
            sends_gain=self.payload == "dither" and settings.bound is None,
        )

    def _format(self, settings: LinkSettings) -> dict[str, Any]:
        return {
            "payload": self.payload,
            "repetitions": settings.repetitions,
            "bound": settings.bound,
            "seed": settings.seed,
        }

    def _mapping(self, waveform: _native.Waveform, settings: LinkSettings) -> _native.VoteSettings:
        return _native.VoteSettings(
            **self._format(settings),
            abstain_below=settings.abstain_below,
            phase_draws=settings.phase_draws,
            coefficients=[]
            if self.spreading is None
            else coefficients_for(waveform, self.spreading),
        )


@dataclass(frozen=True)
class AnalogScheme(Scheme):
    """Values or signs on pre-corrected subcarriers, read by a matched filter."""

    payload: Literal["value", "sign"] = "value"
    precorrection: Literal["none", "phase", "inversion"] = "phase"
    scramble: bool = False
    error_memory: bool = False
    long_memory: bool = field(default=False, kw_only=True, repr=False)
    orthogonal: bool = False

    needs_channel = True
    foreign_settings = tuple(VoteSettings.model_fields)

    @property
    def gives_signs(self) -> bool:
        return self.payload == "sign"

    def link(self, common: _native.LinkSettings, settings: LinkSettings) -> Any:
        mapping = _native.AnalogSettings(**self._mapping(settings))
        return _native.AnalogLink(common, mapping, settings.unbiased)

    def ends(self, waveform: _native.Waveform, settings: LinkSettings) -> Ends:
        mapper = _native.analog_mapper(waveform, **self._mapping(settings))
        aggregator = _native.matched_filter_aggregator(
            waveform, settings.unbiased, **self._format(settings)
        )
        return Ends(
            [mapper, _native.ofdm_modulator(waveform)], [aggregator], coherent=True, sends_gain=True
        )

    def _format(self, settings: LinkSettings) -> dict[str, Any]:
        return {"payload": self.payload, "scramble": self.scramble, "seed": settings.seed}

    def _mapping(self, settings: LinkSettings) -> dict[str, Any]:
        return self._format(settings) | {
            "precorrection": self.precorrection,
            "error_memory": self.error_memory,
            "long_memory": self.long_memory,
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

    def link(self, common: _native.LinkSettings, settings: LinkSettings) -> Any:
        # Unused here, but a sweep or a saved run would carry a mistake in them along.
        _native.AnalogLink(common, _native.AnalogSettings(), True)
        return IdealLink(self.majority)
