"""The pilots before each burst's payload: a slot for each device."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainccinv

from ... import _native
from ..bursts.pdus import Samples
from .zadoff_chu import ZadoffChu

_REPEATS = 4
# How often noise may pass for a pilot at one delay, if its level were known. A slot has many delays
# and only estimates the level, which makes it about one slot in 100,000. On one antenna that takes
# 8 times the median, which a pilot reaches from about −8 dB.
_FALSE_ALARMS = 8e-10


@dataclass(frozen=True)
class Sounding:
    """What one burst's pilots tell on all antennas, with a row for each device."""

    present: NDArray[np.bool_]
    delays: NDArray[np.float64]
    """In samples."""
    offsets: NDArray[np.float64]
    """In cycles a sample, within half a subcarrier."""
    powers: NDArray[np.float32]
    """The antennas' mean."""
    responses: Samples
    """On each subcarrier, at the first antenna."""


class Pilots:
    """A slot has four periods of a chirp on the waveform's subcarriers, and a cyclic quarter at
    each end, so that a device may be that much early or late."""

    def __init__(self, waveform: _native.Waveform, devices: int) -> None:
        period = waveform.fft_size * waveform.oversampling
        self._chirp = ZadoffChu(waveform.subcarriers, period)
        self._guard = period // 4
        self._slot = _REPEATS * period + 2 * self._guard
        self._devices = devices
        self.length: int = devices * self._slot

    def samples(self, device: int) -> Samples:
        """All slots, with the device's pilot at unit mean power in its own."""
        slots = np.zeros((self._devices, self._slot), np.complex64)
        slots[device] = np.resize(np.roll(self._chirp.samples, self._guard), self._slot)
        return slots.ravel()

    def measure(self, burst: Samples) -> Sounding:
        """`burst` has a row for each antenna."""
        chirp, shape = self._chirp, (len(burst), self._devices)
        slots = burst[:, : self.length].reshape(*shape, -1)[..., self._guard : -self._guard]
        responses = chirp.responses(slots.reshape(*shape, _REPEATS, -1))
        by_antenna = chirp.profile(responses).sum(axis=2)
        # Each counts alike, whatever its gain, or the loudest one's noise would pass for pilots.
        levels = by_antenna.mean(axis=-1, keepdims=True)
        profiles = (by_antenna / np.where(levels > 0, levels, 1)).sum(axis=0)
        # Noise drops out of the product of two periods.
        lags = (responses[:, :, 1:] * responses[:, :, :-1].conj()).mean(axis=(0, 2, 3))
        return Sounding(
            present=profiles.max(axis=1) > _presence(len(burst)) * np.median(profiles, axis=1),
            delays=chirp.delay(profiles),
            offsets=np.angle(lags) / (2 * np.pi * chirp.period),
            powers=np.abs(lags),
            responses=responses[0].mean(axis=1),
        )


@cache
def _presence(antennas: int) -> float:
    """A pilot's least peak over the median. Noise adds an exponential a period and antenna."""
    rare, median = gammainccinv(_REPEATS * antennas, [_FALSE_ALARMS, 0.5])
    return float(rare / median)
