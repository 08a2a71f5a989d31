"""The formulas of docs/methods.md in float64 NumPy. It shares no code with the module.

Symbols are rows. A `waveform` is any object with the numerology's attributes.
"""

import numpy as np

# Delays in ns and powers in dB, from 3GPP TS 36.104, annex B.2.
PROFILES = {
    "flat": ([0], [0]),
    "epa": ([0, 30, 70, 90, 110, 190, 410], [0, -1, -2, -3, -8, -17.2, -20.8]),
    "eva": (
        [0, 30, 150, 310, 370, 710, 1090, 1730, 2510],
        [0, -1.5, -1.4, -3.6, -0.6, -9.1, -7, -12, -16.9],
    ),
    "etu": ([0, 50, 120, 200, 230, 500, 1600, 2300, 5000], [-1, -1, -1, 0, 0, 0, -3, -5, -7]),
}
RAYLEIGH_MEAN = np.sqrt(np.pi) / 2


def profile(name):
    """A channel's delays in seconds, and its powers, which add up to 1."""
    delays_ns, powers_db = map(np.array, PROFILES[name])
    powers = 10 ** (powers_db / 10)
    return delays_ns * 1e-9, powers / powers.sum()


def subcarrier_numbers(subcarriers):
    return np.arange(subcarriers) - subcarriers // 2


def frequencies_hz(waveform):
    return subcarrier_numbers(waveform.subcarriers) * waveform.sample_rate / waveform.fft_size


def chirp(u, sweep):
    return np.exp(1j * np.pi * sweep * (u**2 - u))


def chirp_series(subcarriers, sweep):
    """The chirp's Fourier series, by Gauss-Legendre quadrature and not by Fresnel integrals."""
    nodes, weights = np.polynomial.legendre.leggauss(4 * subcarriers + 20)
    u = (nodes + 1) / 2
    waves = np.exp(-2j * np.pi * np.outer(subcarrier_numbers(subcarriers), u))
    return waves @ (weights / 2 * chirp(u, sweep))


def coefficients(subcarriers=54, sweep=48):
    return unit_power(chirp_series(subcarriers, sweep))


def unit_power(values):
    return values / np.sqrt(np.mean(np.abs(values) ** 2))


def shape(bins, f):
    return f * np.fft.fft(bins, norm="ortho")[..., subcarrier_numbers(len(f)) % len(f)]


def match(subcarriers, f):
    spectrum = np.zeros(subcarriers.shape, complex)
    spectrum[..., subcarrier_numbers(len(f)) % len(f)] = np.conj(f) * subcarriers
    return np.fft.ifft(spectrum, norm="ortho")


def _waves(waveform, times):
    """Each subcarrier, as a row, at times in samples of the stream."""
    period = waveform.fft_size * waveform.oversampling
    return np.exp(2j * np.pi * np.outer(subcarrier_numbers(waveform.subcarriers), times) / period)


def _in_stream_samples(waveform, *names):
    return (getattr(waveform, name) * waveform.oversampling for name in names)


def modulate(subcarriers, waveform):
    """One burst: silence, the windowed symbols with their prefixes, and silence."""
    body, prefix, ramp, padding = _in_stream_samples(
        waveform, "fft_size", "prefix", "ramp", "padding"
    )
    rise = np.sin(np.pi / 2 * (np.arange(ramp) + 0.5) / max(ramp, 1)) ** 2
    window = np.concatenate([rise, np.ones(prefix + body - ramp), rise[::-1]])
    symbols = window * (subcarriers @ _waves(waveform, np.arange(-prefix, body + ramp)))
    burst = np.zeros(len(symbols) * (prefix + body) + 2 * padding, complex)
    for number, symbol in enumerate(symbols):
        burst[padding + number * (prefix + body) :][: len(symbol)] += symbol
    return burst / np.sqrt(waveform.subcarriers)


def demodulate(burst, waveform):
    body, prefix, advance, padding = _in_stream_samples(
        waveform, "fft_size", "prefix", "advance", "padding"
    )
    times = np.arange(body) - advance
    windows = burst[padding : len(burst) - padding].reshape(-1, prefix + body)[:, prefix + times]
    return windows @ _waves(waveform, times).conj().T * np.sqrt(waveform.subcarriers) / body


def rapp(x, saturation=1.0, smoothness=3.0):
    """The amplifier, through logarithms so that no smoothness overflows."""
    x = np.asarray(x, complex)
    with np.errstate(divide="ignore"):
        log_power = 2 * smoothness * np.log(np.abs(x) / saturation)
    return x * np.exp(-np.logaddexp(0, log_power) / (2 * smoothness))


def delayed(samples, delay):
    """A band-limited, periodic signal after a delay of any real number of samples."""
    slope = np.exp(-2j * np.pi * np.fft.fftfreq(len(samples)) * delay)
    return np.fft.ifft(np.fft.fft(samples) * slope)


def windows(subcarriers, votes, guard, lead):
    """The bins in which each side of each vote is collected, as (votes, 2, 1 + guard)."""
    starts = np.arange(2 * votes).reshape(votes, 2, 1) * (1 + guard) - lead
    return (starts + np.arange(1 + guard)) % subcarriers


def energies(bins, votes, guard, lead):
    """Each vote's energies for +1 and −1, in units of one device's vote."""
    size = bins.shape[-1]
    collected = np.abs(bins[:, windows(size, votes, guard, lead)]) ** 2
    return collected.sum(axis=-1).reshape(-1, 2) * votes / size


def vote_error(plus, minus, noise, channel, guard, lead):
    """The exact chance that one vote a symbol comes out as −1, in the paper's numerology.

    The two windows' bins are jointly Gaussian, so E⁺ − E⁻ is a weighted sum of exponentials.
    """
    f, sides = coefficients(), windows(54, 1, guard, lead).ravel()
    delays_s, powers = profile(channel)
    slopes = np.exp(-2j * np.pi * np.outer(delays_s, subcarrier_numbers(54) * 20e6 / 64))
    paths = np.sqrt(powers)[:, None] * slopes
    sources = [np.sqrt(noise) * np.eye(54)]
    for count, position in (plus, 0), (minus, 1 + guard):
        sources.append(np.sqrt(count) * paths * shape(np.eye(54)[position], f))
    bins = match(np.concatenate(sources), f)[:, sides]
    weights = np.linalg.eigvalsh(bins * np.repeat([1, -1], 1 + guard) @ bins.conj().T)
    # Gil-Pelaez's inversion of the characteristic function, on a logarithmic grid.
    logs, step = np.linspace(-30, 15, 4000, retstep=True)
    characteristic = np.prod(1 / (1 - 1j * np.outer(np.exp(logs), weights)), axis=1)
    return 0.5 - step * characteristic.imag.sum() / np.pi


def received_power(distance_m, reference_m, alpha, beta, reference_backoff_db, least_backoff_db):
    """The power at the server, over that of a device at the reference distance."""
    range_m = reference_m * 10 ** ((reference_backoff_db - least_backoff_db) / (10 * beta))
    sent = (np.minimum(distance_m, range_m) / reference_m) ** beta
    return sent * (np.asarray(distance_m) / reference_m) ** -alpha


def error_db(actual, expected):
    """The power of the difference, over the power of what was expected."""
    assert np.shape(actual) == np.shape(expected)
    ratio = np.sum(np.abs(actual - expected) ** 2) / np.sum(np.abs(expected) ** 2)
    return 10 * np.log10(ratio + 1e-300)
