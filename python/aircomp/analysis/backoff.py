"""What a Rapp amplifier does to a clean signal, and how hard it may be driven.

Back-offs are output back-offs: the saturation power over the mean output power, silence left out.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq

from .. import _native
from .samples import Samples, checked, powers, without_silence
from .spectra import BandOrWaveform, aclr_db

# A drive is the mean input power over the saturation power.
_LINEAR_DRIVE_DB, _LIMITING_DRIVE_DB = -80.0, 40.0
_CURVE_DRIVES_DB = (12, 7, 4, 2, *range(0, -12, -1), -12, -14, -17, -21, -30)
_TOLERANCE_DB = 0.005
_LEAST_BACKOFF_DB = 0.01  # the least that Power Control takes


def amplify(samples: ArrayLike, backoff_db: float, smoothness: float = 3.0) -> Samples:
    """The signal after an amplifier that saturates at 1, driven to that back-off."""
    bench = _Bench(samples, smoothness)
    settings = _native.PowerSettings(
        backoff_db=backoff_db, smoothness=smoothness, envelope=np.abs(bench.active)
    )
    return bench.output(20 * math.log10(_native.PowerLevels(settings).drive(0)))


def aclr_against_backoff(
    samples: ArrayLike, band: BandOrWaveform = None, smoothness: float = 3.0
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Back-offs from hard limiting up to 30 dB, and the ACLR at each, both in dB."""
    bench = _Bench(samples, smoothness)
    return (
        np.array([bench.backoff_db(drive_db) for drive_db in _CURVE_DRIVES_DB]),
        np.array([aclr_db(bench.output(drive_db), band) for drive_db in _CURVE_DRIVES_DB]),
    )


def least_backoff_db(
    samples: ArrayLike,
    band: BandOrWaveform = None,
    limit_db: float = -22.0,
    smoothness: float = 3.0,
) -> float:
    """The least back-off, from 0.01 dB up, at which the ACLR stays at or under the limit.

    It is infinite if the signal breaks the limit even through a linear amplifier.
    """
    require_limit(limit_db)
    bench = _Bench(samples, smoothness)

    @cache
    def excess_db(drive_db: float) -> float:
        return aclr_db(bench.output(drive_db), band) - limit_db

    if excess_db(_LINEAR_DRIVE_DB) > 0:
        return math.inf
    drive_db = _LIMITING_DRIVE_DB
    if excess_db(drive_db) > 0:
        drive_db = brentq(excess_db, _LINEAR_DRIVE_DB, drive_db, xtol=_TOLERANCE_DB)
    return max(_LEAST_BACKOFF_DB, bench.backoff_db(drive_db))


def require_limit(limit_db: float) -> None:
    if not -math.inf < limit_db < 0:
        raise ValueError(
            f"limit_db is leaked over wanted power, so it must be below 0, not {limit_db}"
        )


class _Bench:
    """A signal at unit power, before an amplifier."""

    def __init__(self, samples: ArrayLike, smoothness: float) -> None:
        signal = checked(samples)
        rms = math.sqrt(powers(without_silence(signal)).mean())
        self._signal = (signal / rms).astype(np.complex64)
        self._amplifier = _native.Rapp(1, smoothness)
        self.active = without_silence(self._signal)

    def output(self, drive_db: float) -> Samples:
        amplified: Samples = self._amplifier.apply(self._signal, 10 ** (drive_db / 20))
        return amplified

    def backoff_db(self, drive_db: float) -> float:
        return -10 * math.log10(powers(self.output(drive_db)).sum() / len(self.active))
