"""Rounds of votes in NumPy and SciPy, with no tables.

Both peers synthesise every device's oversampled chirps, by a product with the few chirps that
exist, which beats two transforms, and pass them through the amplifier. `symbols` then takes every
exact shortcut that a channel within the prefix allows. `stream` makes every sample, prefix and
ramp included, and convolves, so it allows any delays.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ..inputs import complex_normal
from ..job import Array, Job
from .amplifier import Amplifier
from .model import Draws, Round, as_real, parts, round_job, turns

_CHUNK_SAMPLES = 2**16
_CONVOLUTION_BLOCK = 1024
_BURST_SYMBOLS = 256


def symbols(devices: int, values: int, **settings: Any) -> Job:
    setup = Round(**settings)
    transmit = Transmitter(setup, np.arange(setup.body) - setup.advance * setup.oversampling)
    chunk_symbols = max(1, _CHUNK_SAMPLES // setup.body)

    def simulate(setup: Round, rows: Array, draws: Draws) -> Array:
        arrive = (_with_offsets if any(setup.carrier_offset_hz) else _by_subcarrier)(setup, draws)
        energies = []
        for part in parts(rows, chunk_symbols * setup.votes_per_symbol):
            sides = setup.place(rows[:, part], draws.phasors(part))
            first = part.start // setup.votes_per_symbol
            received = arrive(map(transmit, sides), np.arange(first, first + sides.shape[1]))
            energies.append(_detect(setup, draws, received, transmit.gain))
        return np.concatenate(energies)[: rows.shape[1]]

    return round_job(simulate, devices, values, setup)


def stream(devices: int, values: int, **settings: Any) -> Job:
    setup = Round(**settings)
    ramp, prefix = setup.ramp * setup.oversampling, setup.prefix * setup.oversampling
    rise = np.sin(np.pi / 2 * (np.arange(ramp) + 0.5) / ramp) ** 2
    transmit = Transmitter(setup, np.arange(setup.period) - prefix)
    transmit.fade_between_symbols(rise)

    def simulate(setup: Round, rows: Array, draws: Draws) -> Array:
        channel = _Convolution(setup, draws)
        energies = []
        for part in parts(rows, _BURST_SYMBOLS * setup.votes_per_symbol):
            sides = setup.place(rows[:, part], draws.phasors(part))
            # Each symbol also holds the ramp of the one before, and one more holds the last ramp.
            padded = np.pad(sides, ((0, 0), (1, 1), (0, 0)))
            pairs = np.concatenate([padded[:, 1:], padded[:, :-1]], axis=2)
            samples = channel(map(transmit, pairs), sides.shape[1] * setup.period)
            windows = samples.reshape(-1, setup.period)[:, setup.window_start :][:, : setup.body]
            received = fft.fft(windows)[:, setup.frequencies]
            energies.append(_detect(setup, draws, received, transmit.gain))
        return np.concatenate(energies)[: rows.shape[1]]

    return round_job(simulate, devices, values, setup)


def _detect(setup: Round, draws: Draws, spectra: Array, gain: float) -> Array:
    """The energies, from the used bins of each window's DFT. Noise is cheapest to add there."""
    spectra *= gain * setup.subcarriers**0.5 / setup.body * setup.advance_slope
    spectra += complex_normal(draws.random, *spectra.shape, power=setup.noise_power)
    return setup.detect(spectra)


class Transmitter:
    """From (symbols, sides) phasors to what leaves the amplifier at `times` of each body."""

    def __init__(self, setup: Round, times: Array) -> None:
        assert setup.backoff_db is not None
        power = 10 ** (-setup.backoff_db / 10)
        self.gain = power**-0.5
        self._setup = setup
        self._amplifier = Amplifier(setup.smoothness)
        self._buffer = cache(lambda count: np.empty((count, len(times)), np.complex64))

        votes = np.random.default_rng(7).standard_normal((1, 1024 * setup.votes_per_symbol))
        phasors = Draws.fresh(Round(), votes, np.random.default_rng(8)).phasors(slice(None))
        probe = setup.place(votes, phasors)[0] @ self._chirps(np.arange(setup.body))
        self._drive = self._amplifier.drive(probe, power)
        self._use(self._chirps(times))

    def fade_between_symbols(self, rise: Array) -> None:
        """From now on, a row holds a symbol's phasors and then those of the one before."""
        own, before = self._rows.copy(), np.zeros_like(self._rows)
        own[:, : len(rise)] *= rise
        before[:, : len(rise)] = self._chirps(np.arange(len(rise))) * (1 - rise)
        self._use(np.vstack([own, before]))

    def __call__(self, sides: Array) -> Array:
        samples = self._buffer(len(sides))
        np.matmul(sides.view(np.float32), self._real_rows, out=samples.view(np.float32))
        self._amplifier(samples, samples)
        return samples

    def _chirps(self, times: Array) -> Array:
        setup = self._setup
        tones = turns(np.outer(setup.frequencies / setup.body, times))
        return np.asarray(setup.chirp_spectra @ tones / setup.subcarriers**0.5)

    def _use(self, rows: Array) -> None:
        self._rows = rows
        self._real_rows = as_real(rows * self._drive)


# From each device's windows, and the symbols' numbers, to the sum on the subcarriers.
Arrive = Callable[[Iterable[Array], Array], Array]


def _by_subcarrier(setup: Round, draws: Draws) -> Arrive:
    responses, negative = draws.responses(setup), setup.subcarriers // 2

    def arrive(windows: Iterable[Array], numbers: Array) -> Array:
        total, used = np.zeros((2, len(numbers), setup.subcarriers), np.complex64)
        for response, samples in zip(responses, windows, strict=True):
            spectra = fft.fft(samples, overwrite_x=True)
            used[:, :negative] = spectra[:, -negative:]
            used[:, negative:] = spectra[:, : setup.subcarriers - negative]
            used *= response
            total += used
        return np.asarray(total)

    return arrive


def _with_offsets(setup: Round, draws: Draws) -> Arrive:
    """Offset, channel and transform make one matrix a device, and a phase for each symbol."""
    offsets = np.divide(setup.carrier_offset_hz, setup.stream_rate)
    times = np.arange(setup.body)
    transform = turns(-np.outer(times, setup.frequencies / setup.body))
    matrices = []
    for taps, offset in zip(draws.taps, offsets, strict=True):
        rotated = turns(offset * times)[:, None] * transform
        tones = turns(np.outer(draws.delays, times / setup.body - offset))
        spectra = fft.fft(rotated, axis=0) * (taps @ tones)[:, None]
        matrices.append(as_real(fft.ifft(spectra, axis=0)))
    start = setup.padding * setup.oversampling + setup.window_start

    def arrive(windows: Iterable[Array], numbers: Array) -> Array:
        phases = turns(np.outer(offsets, start + numbers * setup.period))
        total, used = np.zeros((2, len(numbers), setup.subcarriers), np.complex64)
        for matrix, phase, samples in zip(matrices, phases, windows, strict=True):
            np.matmul(samples.view(np.float32), matrix, out=used.view(np.float32))
            used *= phase[:, None]
            total += used
        return np.asarray(total)

    return arrive


class _Convolution:
    """Overlap-save, with the devices added up before the one inverse transform."""

    def __init__(self, setup: Round, draws: Draws) -> None:
        self._responses = fft.fft(draws.taps, _CONVOLUTION_BLOCK)
        self._history = draws.taps.shape[1] - 1
        self._hop = _CONVOLUTION_BLOCK - self._history
        self._lag = -draws.first_tap
        self._period = setup.period

    def __call__(self, signals: Iterable[Array], count: int) -> Array:
        """The first `count` samples of the sum, from signals that are a symbol longer."""
        history, hop = self._history, self._hop
        padded = np.zeros(count + self._period + history + _CONVOLUTION_BLOCK, np.complex64)
        blocks = sliding_window_view(padded, _CONVOLUTION_BLOCK)[::hop]
        total = np.zeros(blocks.shape, np.complex64)
        for response, samples in zip(self._responses, signals, strict=True):
            padded[history : history + samples.size] = samples.ravel()
            spectra = fft.fft(blocks)
            spectra *= response
            total += spectra
        filtered = fft.ifft(total, overwrite_x=True)[:, history:].ravel()
        return np.asarray(filtered[self._lag : self._lag + count])
