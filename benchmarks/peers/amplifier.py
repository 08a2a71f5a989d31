"""Rapp's amplifier in NumPy, with no temporaries and a saturation of 1."""

import numpy as np
from scipy.optimize import brentq

from ..job import Array

_CHUNK_SAMPLES = 2**15
"""With the scratch arrays, these many stay in the second-level cache."""


class Amplifier:
    def __init__(self, smoothness: float) -> None:
        self._smoothness = smoothness
        # NumPy 1.26 takes adjacent arrays to overlap, and then leaves its SIMD loops.
        self._scratch = np.empty((2, _CHUNK_SAMPLES + 64), np.float32)

    def __call__(self, samples: Array, out: Array) -> None:
        """Both are contiguous, and may be the same array."""
        samples, out = samples.reshape(-1), out.reshape(-1)
        for first in range(0, len(samples), _CHUNK_SAMPLES):
            chunk = slice(first, first + _CHUNK_SAMPLES)
            np.multiply(samples[chunk], self._gains(samples[chunk]), out=out[chunk])

    def _gains(self, samples: Array) -> Array:
        sizes, gains = self._scratch[:, : len(samples)]
        np.abs(samples, out=sizes)
        if self._smoothness == 3:
            np.multiply(np.square(sizes, out=gains), sizes, out=gains)
            np.square(gains, out=gains)
            gains += 1
            np.sqrt(np.cbrt(gains, out=gains), out=gains)
            return np.asarray(np.divide(1, gains, out=gains))
        # A logarithm and an exponential are quicker than np.power.
        with np.errstate(divide="ignore"):
            np.log(sizes, out=gains)
        gains *= 2 * self._smoothness
        np.exp(gains, out=gains)
        gains += 1
        np.log(gains, out=gains)
        gains *= -0.5 / self._smoothness
        return np.asarray(np.exp(gains, out=gains))

    def drive(self, signal: Array, power: float) -> float:
        """The factor on a signal that gives this mean output power."""

        def excess(drive: float) -> float:
            driven = signal * np.float32(drive)
            self(driven, driven)
            return float(np.mean(np.abs(driven) ** 2) - power)

        return float(brentq(excess, 0.01, 100, rtol=1e-5))
