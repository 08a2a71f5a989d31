"""The pilots before each burst's payload: a slot for each device."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .bursts import Samples
from .chirps import Chirp

_REPEATS = 4
# A profile of noise is a sum of four exponentials. It passes 8 times its median in about one slot
# in 100,000, while a pilot does so from about −8 dB.
_PRESENCE = 8


@dataclass(frozen=True)
class Sounding:
    """What one burst's pilots tell, with a row for each device."""

    present: NDArray[np.bool_]
    delays: NDArray[np.float64]
    """In samples."""
    offsets: NDArray[np.float64]
    """In cycles a sample, within half a subcarrier."""
    powers: NDArray[np.float32]
    responses: Samples
    """On each subcarrier."""


class Pilots:
    """A slot has four periods of a chirp on the waveform's subcarriers, and a cyclic quarter at
    each end, so that a device may be that much early or late."""

    def __init__(self, waveform: _native.Waveform, devices: int) -> None:
        period = waveform.fft_size * waveform.oversampling
        self._chirp = Chirp(waveform.subcarriers, period)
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
        chirp = self._chirp
        slots = burst[: self.length].reshape(self._devices, -1)[:, self._guard : -self._guard]
        responses = chirp.responses(slots.reshape(self._devices, _REPEATS, -1))
        profiles = chirp.profile(responses).sum(axis=1)
        # Noise drops out of the product of two periods.
        lags = (responses[:, 1:] * responses[:, :-1].conj()).mean(axis=(1, 2))
        return Sounding(
            present=profiles.max(axis=1) > _PRESENCE * np.median(profiles, axis=1),
            delays=chirp.delay(profiles),
            offsets=np.angle(lags) / (2 * np.pi * chirp.period),
            powers=np.abs(lags),
            responses=responses.mean(axis=1),
        )
