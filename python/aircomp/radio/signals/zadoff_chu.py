"""Zadoff-Chu sequences on adjacent tones, of which beacons and pilots are made."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from ..bursts.pdus import Samples

_PROFILE_POINTS_PER_TONE = 16


class ZadoffChu:
    """One period of unit mean power. A `root` of 1 sweeps up, and −1 down."""

    def __init__(self, tones: int, period: int, root: int = 1) -> None:
        number = np.arange(tones)
        sequence = np.exp(-1j * np.pi * root * number * (number + tones % 2) / tones)
        self.bins = number - tones // 2
        self.period = period
        spectrum = np.zeros(period, np.complex64)
        spectrum[self.bins] = sequence * period / np.sqrt(tones)
        self.samples: Samples = fft.ifft(spectrum)
        self._inverse = 1 / spectrum[self.bins]
        self._profile_points = fft.next_fast_len(_PROFILE_POINTS_PER_TONE * tones)

    def responses(self, periods: Samples, shifts: int | NDArray[np.int64] = 0) -> Samples:
        """The channel's gain on each tone, from periods whose tones lie `shifts` higher."""
        responses: Samples = fft.fft(periods)[..., (self.bins + shifts) % self.period]
        return responses * self._inverse

    def profile(self, responses: Samples) -> NDArray[np.float32]:
        """The power at each delay within a period, finely sampled."""
        powers: NDArray[np.float32] = np.abs(fft.ifft(responses, self._profile_points)) ** 2
        return powers

    def delay(self, profile: NDArray[np.float32]) -> NDArray[np.float64]:
        """The strongest path's delay in samples, within half a period either way."""
        share = profile.argmax(axis=-1) / self._profile_points
        delays: NDArray[np.float64] = (share - np.rint(share)) * self.period
        return delays
