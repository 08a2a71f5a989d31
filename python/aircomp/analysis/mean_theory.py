"""What theory expects of a mean from dithered votes. docs/means.md derives it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from ..air.setup import AirSetup
from ..link.link import Link
from ..link.settings import LinkSettings
from .samples import Samples
from .sgma_theory import subcarrier_noise_variance

Doubles = NDArray[np.float64]

_PILOTS = 64
_MOST_WORK = 10**10  # draws × devices² × the larger of a window's bins and the values


class MeanError(NamedTuple):
    """For each value, the moments of one round's estimate less the devices' true mean."""

    bias: Doubles
    variance: Doubles


def mean_error(
    values: ArrayLike, scheme: str = "csc-mean", *, draws: int = 2000, **settings: Any
) -> MeanError:
    """The error of a `Link` with these keywords, for values of the shape (devices, n).

    The formula for given channels is averaged over `draws` random ones. It leaves out the
    amplifier's distortion and the leakage between windows, and needs a signal that the pilots can
    tell from the noise.
    """
    rows = np.asarray(values, float)
    if rows.ndim != 2 or rows.size == 0 or not np.isfinite(rows).all():
        raise ValueError("the values must be finite, and have the shape (devices, n)")
    given = Link(scheme, **settings, devices=len(rows)).settings
    if given.shadowing_db or any(map(given.chosen_impairments, ("transmitter", "receiver"))):
        raise ValueError("the theory has no shadowing, and no impairments")
    parts, weights = AirSetup(given), _weights(given)
    window = _despreading(weights, parts.waveform)
    size = max(window.shape[1] * given.antennas, rows.shape[1])
    if not 1 <= draws <= _MOST_WORK / (len(rows) ** 2 * size):
        raise ValueError(f"{draws} draws of {len(rows)} devices can't be computed")

    bound = given.bound or np.abs(rows).max() or np.finfo(float).tiny
    leanings = (rows / bound).clip(-1, 1)
    snr_db = math.inf if given.snr_db is None else given.snr_db
    noise: Samples = window.T @ window.conj()
    noise *= 2 * subcarrier_noise_variance(snr_db, parts.waveform)
    first = second = np.zeros(rows.shape[1])
    for responses in _responses(parts, draws):
        votes: Samples = responses * weights @ window
        votes /= math.sqrt(given.votes_per_symbol)
        mean, variance = _given_channels(leanings, votes, noise, given.repetitions)
        first, second = first + mean / draws, second + (variance + mean**2) / draws
    return MeanError(bound * first - rows.mean(axis=0), bound**2 * (second - first**2))


def _given_channels(
    leanings: Doubles, votes: Samples, noise: Samples, repetitions: int
) -> tuple[Doubles, Doubles]:
    """The estimate's mean and variance, in units of the bound.

    `votes` is (devices, antennas, bins), and `noise` the covariance of one antenna's bins.
    """
    flat = votes.reshape(len(votes), -1)
    overlaps = np.abs(flat @ flat.conj().T) ** 2
    np.fill_diagonal(overlaps, 0)
    powers = np.sum(np.abs(flat) ** 2, axis=1)
    beats = 2 * np.sum(votes.conj() @ noise * votes, axis=(1, 2)).real
    hiss = votes.shape[1] * np.sum(np.abs(noise) ** 2)

    # Of one slot, with the pilots as a last column: the variance of E⁺ + E⁻, that of E⁺ − E⁻, and
    # their covariance.
    x = np.column_stack([leanings, np.ones(len(leanings))])
    of_sum = (overlaps.sum() + np.sum(x * (overlaps @ x), axis=0)) / 2 + beats.sum() + 2 * hiss
    of_difference = of_sum + powers**2 @ (1 - x**2)
    shared = (overlaps.sum(axis=0) + beats) @ x

    slots = leanings.shape[1] * repetitions + _PILOTS
    of_contrast = (repetitions * of_sum[:-1].sum() + _PILOTS * of_sum[-1]) / slots**2
    of_contrast += 4 * hiss * (1 / _PILOTS - 1 / slots)
    contrast = powers.sum()
    mean, crossed = powers @ leanings / contrast, shared[:-1] / slots
    variance = of_difference[:-1] / repetitions - 2 * mean * crossed + mean**2 * of_contrast
    return mean + (mean * of_contrast - crossed) / contrast**2, variance / contrast**2


def _weights(given: LinkSettings) -> Samples:
    """The shaper's, at unit mean power."""
    if given.responses:
        raise ValueError("the theory needs a model of the channel, not measured responses")
    scheme = given.chosen_scheme()
    weights = np.array(scheme.vote_spreading())
    if scheme.gives_signs or weights.size == 0:
        raise ValueError(f"the theory needs dithered, spread votes, unlike {given.scheme}")
    scaled: Samples = weights / np.sqrt(np.mean(np.abs(weights) ** 2))
    return scaled


def _despreading(weights: Samples, waveform: _native.Waveform) -> Samples:
    """From the subcarriers to the bins of the first window."""
    bins = np.arange(waveform.guard_bins + 1) - waveform.lead_bins
    turns = np.exp(2j * np.pi * np.outer(_numbers(waveform), bins) / len(weights))
    matrix: Samples = weights.conj()[:, None] * turns / math.sqrt(len(weights))
    return matrix


def _responses(parts: AirSetup, draws: int) -> Iterator[Samples]:
    """Random channels as (devices, antennas, subcarriers), with the devices' powers and paths."""
    given, waveform = parts.settings, parts.waveform
    channel = _native.ChannelSettings(**parts.channel())
    profile = _native.DelayProfile(channel)
    gains = parts.arriving_amplitudes()
    slope = -2j * np.pi * _numbers(waveform) * waveform.sample_rate / waveform.fft_size
    paths = np.exp(np.outer(profile.delays_s, slope))
    random = np.random.default_rng(given.seed)
    for _ in range(draws):
        real, imaginary = random.standard_normal((2, given.devices, given.antennas, len(paths)))
        taps = (real + 1j * imaginary) * np.sqrt(np.divide(profile.scattered, 2))
        taps[..., 0] += math.sqrt(profile.direct) * np.exp(
            2j * np.pi * random.random(real.shape[:2])
        )
        jitter_s = given.timing_jitter_s * random.uniform(-1, 1, given.devices)
        lateness_s = np.add(given.timing_error_s or 0.0, jitter_s)
        yield taps @ paths * (gains[:, None] * np.exp(np.outer(lateness_s, slope)))[:, None]


def _numbers(waveform: _native.Waveform) -> NDArray[np.int_]:
    numbers: NDArray[np.int_] = np.arange(waveform.subcarriers) - waveform.subcarriers // 2
    return numbers
