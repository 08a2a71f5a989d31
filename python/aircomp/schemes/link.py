"""The fast link: a whole round from arrays to an array, with no flowgraph."""

import os
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from ..runtime.values import as_values
from .parts import Parts, link_settings
from .scheme import Scheme
from .settings import SUITED, CellSettings, ChannelSettings, LinkSettings, PowerSettings

_ADJUSTABLE = {
    *ChannelSettings.model_fields,
    *PowerSettings.model_fields,
    *CellSettings.model_fields,
}


class Link:
    """Devices' values in, their majority vote or mean out, through amplifier, channel and noise.

        link = Link(scheme="csc-mv", devices=10, channel="epa", snr_db=20, seed=1)
        estimate = link(values)  # (devices, n) in, (n,) out; each call is a new round

    It meets the same channels as the streaming blocks under the same seed, and releases the GIL.

    Attributes:
        settings: all settings, with their defaults.
        kind: what the aggregates hold: "sign", "soft" or "mean".
        round: the number of the last round; the first is 1.
        energies: after a round with an energy detector, (n, 2) energies for +1 and −1.
        airtime_s: how long the last round took on the air.
        energy: what all devices sent in it, in seconds at the nominal power.
        void: whether its pilots were lost, so that its aggregate is all zeros and means nothing.
    """

    def __init__(self, scheme: str | Scheme = "csc-mv", **settings: Any) -> None:
        self._given = {"scheme": scheme, **settings}
        self._lock = threading.Lock()
        self._build(link_settings(**self._given))
        self._given["scheme"] = self.settings.scheme  # a file's path, from wherever it is used
        self.round = 0
        self.energies: NDArray[np.float32] | None = None
        self.airtime_s = 0.0
        self.energy = 0.0
        self.void = False

    def _build(self, settings: LinkSettings) -> None:
        parts = Parts(settings)
        threads = settings.threads
        common = _native.LinkSettings(
            waveform=parts.waveform,
            channel=_native.ChannelSettings(**parts.channel()),
            power=_native.PowerSettings(**parts.power()),
            devices=settings.devices,
            seed=settings.seed,
            threads=len(os.sched_getaffinity(0)) if threads is None else threads,
            shortcuts=settings.shortcuts,
        )
        self._engine = parts.scheme.link(common, settings)
        self._has_memory = isinstance(self._engine, _native.AnalogLink)
        self._envelope = parts.envelope
        self.settings, self.waveform = settings, parts.waveform
        self.kind = parts.scheme.kind(settings)

    @property
    def method(self) -> str:
        """How rounds are computed: "table", "subcarriers", "samples", or "exact" if ideal."""
        return str(self._engine.method)

    @property
    def values_per_symbol(self) -> int:
        """The votes or values that one symbol carries, for a scheme with a waveform."""
        return int(self._engine.values_per_symbol)

    def __call__(self, values: ArrayLike, round: int | None = None) -> NDArray[np.float32]:
        """Run the next round, or the one with that number."""
        rows = self._rows(values)
        with self._lock:
            number = self._number(round)
            aggregate, self.energies, self.airtime_s, self.energy, *void = self._engine.run(
                rows, number
            )
            self.round, self.void = number, any(void)
        return np.asarray(aggregate)

    def transmit(
        self, values: ArrayLike, device: int = 0, round: int | None = None
    ) -> NDArray[np.complex64]:
        """The samples that leave one device's amplifier in the next round, or the one given."""
        if not 0 <= device < self.settings.devices:
            raise ValueError(f"there is no device {device} among {self.settings.devices}")
        with self._lock:
            samples: NDArray[np.complex64] = self._engine.transmit(
                self._rows(values), self._number(round), device
            )
        return samples

    def set(self, **changes: Any) -> None:
        """Change settings of the channel, the power or the cell, from the next round on."""
        if fixed := sorted(changes.keys() - _ADJUSTABLE):
            raise ValueError(f"{fixed[0]} is no setting that a link can change; make a new Link")
        with self._lock:
            settings = link_settings(**self._given | changes)
            if any(getattr(settings, name) != getattr(self.settings, name) for name in SUITED):
                self._build(settings)
            else:
                parts = Parts(settings, self._envelope)
                self._engine.retune(
                    _native.ChannelSettings(**parts.channel()),
                    _native.PowerSettings(**parts.power()),
                )
                self.settings, self._envelope = settings, parts.envelope
            self._given |= changes

    def memory(self) -> NDArray[np.float32]:
        """What the devices carry into the next round: empty without an error memory."""
        with self._lock:
            return np.asarray(self._engine.memory() if self._has_memory else [], np.float32)

    def set_memory(self, memory: ArrayLike) -> None:
        """Go on from an earlier memory()."""
        if self._has_memory:
            with self._lock:
                self._engine.set_memory(memory)

    def _number(self, round: int | None) -> int:
        if round is not None and round < 0:
            raise ValueError(f"round must be 0 or more, not {round}")
        return self.round + 1 if round is None else round

    def _rows(self, values: ArrayLike) -> NDArray[np.float32]:
        rows = values if isinstance(values, np.ndarray) else as_values(values)
        if rows.ndim != 2 or len(rows) != self.settings.devices or rows.size == 0:
            raise ValueError(
                f"a link of {self.settings.devices} devices needs values of the shape"
                f" ({self.settings.devices}, n), not {rows.shape}"
            )
        if rows.shape[1] > _native.MAX_VALUES:
            raise ValueError(f"a device may have {_native.MAX_VALUES} values, not {rows.shape[1]}")
        return as_values(rows)
