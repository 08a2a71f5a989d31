"""Flat settings, sorted into what each part of a link takes."""

from functools import cached_property
from typing import Any

from .. import _native
from .catalogue import find_scheme
from .cell import place_devices
from .checking import checked
from .power import envelope
from .scheme import Scheme
from .settings import ChannelSettings, LinkSettings, PowerSettings, WaveformSettings


def link_settings(
    scheme: str | Scheme, waveform: _native.Waveform | None = None, **settings: Any
) -> LinkSettings:
    """Settings from keywords, where a `Waveform` may stand for its own."""
    if waveform is not None:
        settings = {
            name: getattr(waveform, name) for name in WaveformSettings.model_fields
        } | settings
    return checked(LinkSettings, {"scheme": scheme, **settings})


class Parts:
    """What `Link` and `Chain` both build from."""

    def __init__(self, settings: LinkSettings, envelope: Any = None) -> None:
        """`envelope` is that of other parts with the same scheme and waveform."""
        self.settings = settings
        self.envelope = envelope
        self.scheme = find_scheme(settings.scheme)
        self.waveform = _native.Waveform(**settings.part(WaveformSettings))
        for name in self.scheme.foreign_settings:
            if getattr(settings, name) != LinkSettings.model_fields[name].default:
                raise ValueError(f"{name} doesn't apply to {settings.scheme}")

    @cached_property
    def distances_m(self) -> tuple[float, ...]:
        """Each device's distance, or none without a cell."""
        given = self.settings
        if given.cell_radius_m is None:
            return given.distances_m
        if given.distances_m:
            raise ValueError("give cell_radius_m or distances_m, not both")
        return tuple(
            place_devices(
                given.devices, given.cell_radius_m, given.reference_distance_m, given.seed
            )
        )

    def channel(self) -> dict[str, Any]:
        """The keywords of the Fading MAC."""
        return self.settings.part(ChannelSettings) | self._cell()

    def power(self) -> dict[str, Any]:
        """The keywords of Power Control."""
        keywords = self.settings.part(PowerSettings) | self._cell()
        if self.settings.backoff_db is not None and self.scheme.has_waveform:
            if self.envelope is None:
                self.envelope = envelope(self.settings, self.waveform)
            keywords["envelope"] = self.envelope
        return keywords

    def _cell(self) -> dict[str, Any]:
        return {
            "distances_m": self.distances_m,
            "reference_distance_m": self.settings.reference_distance_m,
        }
