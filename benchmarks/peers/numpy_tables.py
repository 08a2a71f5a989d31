"""Votes in NumPy with our own trick: each possible symbol is amplified once, and rows are added.

Gathering one device's rows at a time beat a sparse product, rows that hold two devices, and a
product that sums all devices' rows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy import fft

from ..inputs import updates
from ..job import Array, Evidence, Job, require_close
from .model import QPSK, Draws, Noise, Round, as_real, parts, round_job
from .numpy_rounds import Transmitter

_CHUNK_SYMBOLS = 512
_BATCH_SYMBOLS = 8 * _CHUNK_SYMBOLS
_LINE_FLOATS = 16
_PILOTS = 64


def votes(devices: int, values: int, **settings: Any) -> Job:
    setup = Round(**settings)
    table = _Table(setup)

    def simulate(setup: Round, rows: Array, draws: Draws) -> Array:
        batches = parts(rows, _BATCH_SYMBOLS * setup.votes_per_symbol)
        cast = ((rows[:, part] < 0, draws.quadrants(part)) for part in batches)
        return np.concatenate(list(table.energies(setup, draws, cast)))[: rows.shape[1]]

    return round_job(simulate, devices, values, setup)


def mean(devices: int, values: int, repetitions: int = 16, **settings: Any) -> Job:
    """`csc-mean`. Its votes are random, so it is compared by its estimates' gain and scatter."""
    setup = Round(**settings)
    table = _Table(setup)
    rows, random = updates(devices, values), np.random.default_rng(6)

    def simulate(setup: Round, rows: Array, draws: Draws) -> Array:
        bound = max(rows.max(), -rows.min())
        slots = rows.shape[1] * repetitions
        swaps = draws.random.integers(2, size=slots + _PILOTS, dtype=bool)

        def cast() -> Iterator[tuple[Array, Array]]:
            """One draw of 16 bits gives a vote's dither and, in its last two, the phase."""
            for part in parts(rows, _BATCH_SYMBOLS * setup.votes_per_symbol // repetitions):
                limits = ((rows[:, part] / bound + 1) * (2**15 - 0.5)).astype(np.uint16)
                limits = limits.repeat(repetitions, axis=1)
                bits = draws.bits(np.uint16, *limits.shape)
                negative = bits > limits
                negative ^= swaps[part.start * repetitions :][: limits.shape[1]]
                yield negative, bits.astype(np.uint8) & 3
            yield np.tile(swaps[slots:], (devices, 1)), draws.bits(np.uint8, devices, _PILOTS) & 3

        first, second = np.concatenate(list(table.energies(setup, draws, cast()))).T
        differences = (first - second) * (1 - 2 * swaps.view(np.int8))
        totals = first + second
        contrast = totals.mean() - (totals[slots:] - differences[slots:]).mean()
        sums = differences[:slots].reshape(-1, repetitions) @ np.ones(repetitions, np.float32)
        return np.asarray(sums * (bound / contrast / repetitions))

    def check(evidence: Evidence) -> None:
        given, draws = evidence["values"], Draws.ours(evidence)
        powers = (np.abs(draws.responses(setup) * setup.shaping) ** 2).sum(axis=1)
        exact = powers @ given / powers.sum()
        theirs = simulate(replace(setup, snr_db=None), given, draws)
        ours = evidence["noiseless"]
        require_close("gain", theirs @ exact, ours @ exact, 0.08)
        require_close("scatter", np.std(theirs - exact), np.std(ours - exact), 0.08)

    return Job(lambda: simulate(setup, rows, Draws.fresh(setup, rows, random)), check=check)


class _Table:
    """The subcarriers of each amplified symbol. A vote is a digit of its number, in base 8."""

    def __init__(self, setup: Round) -> None:
        width, sides = setup.subcarriers, 2 * setup.votes_per_symbol
        digits = np.array(list(product(range(8), repeat=setup.votes_per_symbol)))
        transmit = Transmitter(setup, np.arange(setup.body))
        samples = transmit(setup.place(3.5 - digits, QPSK[digits % 4]).reshape(-1, sides))
        spectra = fft.fft(samples)[:, setup.frequencies] * (transmit.gain * width**0.5 / setup.body)

        # Rows fill whole cache lines.
        spare = -width % (_LINE_FLOATS // 2)
        self._spectra = np.pad(spectra, ((0, 0), (0, spare)))
        self._despreading = as_real(np.pad(setup.despreading, (0, spare)))
        windows = setup.energies(np.eye(width + spare, dtype=np.float32))
        self._windows = windows.reshape(-1, sides).repeat(2, axis=0)
        self._scratch = _aligned(2, _CHUNK_SYMBOLS, 2 * (width + spare))
        self._noise = Noise(self._scratch[0].size)

    def energies(
        self, setup: Round, draws: Draws, cast: Iterable[tuple[Array, Array]]
    ) -> Iterator[Array]:
        """`cast` has batches of the devices' votes: whether each is negative, and its quadrant."""
        count, width = self._spectra.shape
        responses = np.pad(draws.responses(setup), ((0, 0), (0, width - setup.subcarriers)))
        tables = _aligned(len(responses), count, 2 * width)
        np.multiply(responses[:, None], self._spectra, out=tables.view(np.complex64))
        for negative, quadrants in cast:
            numbers = _numbers(negative, quadrants, setup.votes_per_symbol)
            for part in parts(numbers, _CHUNK_SYMBOLS):
                chunk = numbers[:, part].astype(np.intp)
                total, gathered = self._scratch[:, : chunk.shape[1]]
                self._noise.fill(total, draws, setup.noise_power)
                for table, own in zip(tables, chunk, strict=True):
                    table.take(own, axis=0, out=gathered, mode="clip")  # "raise" would copy
                    total += gathered
                bins = np.matmul(total, self._despreading, out=gathered)
                yield (np.square(bins, out=bins) @ self._windows).reshape(-1, 2)


def _numbers(negative: Array, quadrants: Array, votes_per_symbol: int) -> Array:
    digits = negative.view(np.uint8) * np.uint8(4) + quadrants
    if spare := -digits.shape[1] % votes_per_symbol:
        digits = np.pad(digits, ((0, 0), (0, spare)))
    numbers = digits[:, ::votes_per_symbol].astype(np.uint16)
    for vote in range(1, votes_per_symbol):
        numbers *= 8
        numbers += digits[:, vote::votes_per_symbol]
    return np.asarray(numbers)


def _aligned(*shape: int) -> Array:
    """Floats that start on a cache line."""
    size = int(np.prod(shape))
    floats = np.empty(size + _LINE_FLOATS, np.float32)
    return floats[-floats.ctypes.data // 4 % _LINE_FLOATS :][:size].reshape(shape)
