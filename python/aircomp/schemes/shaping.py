"""The spectral shaping that turns a bin into a chirp, and the blocks that depend on it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native


def fdss_coefficients(subcarriers: int = 54, sweep: float | None = None) -> NDArray[np.complex128]:
    """The Fourier series of a linear chirp, lowest subcarrier first, with unit mean power.

    The chirp is exp(iπD(u² − u)) for 0 ≤ u < 1, where D is `sweep`, in subcarriers. By default
    it is that of a `Waveform`.
    """
    from scipy.special import fresnel  # slow to import, and analog schemes never need it

    if not (subcarriers == int(subcarriers) and 1 <= subcarriers <= 32768):
        raise ValueError(f"subcarriers must be a whole number from 1 to 32768, not {subcarriers}")
    if sweep is None:
        sweep = _native.Waveform(
            fft_size=32768, subcarriers=int(subcarriers), burst_symbols=1
        ).sweep
    if not 0 < sweep <= subcarriers:
        raise ValueError(
            f"sweep must be above 0 and at most {subcarriers} subcarriers, not {sweep}"
        )
    k = np.arange(subcarriers) - subcarriers // 2
    sines, cosines = fresnel(np.array([sweep + 2 * k, sweep - 2 * k]) / np.sqrt(2 * sweep))
    series = np.exp(-1j * np.pi * (k**2 / sweep + k + sweep / 4)) * (cosines + 1j * sines).sum(0)
    normalised: NDArray[np.complex128] = series / np.sqrt(np.mean(np.abs(series) ** 2))
    return normalised


def coefficients_for(waveform: _native.Waveform, spreading: str | ArrayLike) -> list[complex]:
    """The coefficients that "chirp", "flat", or the user's own numbers stand for."""
    if not isinstance(spreading, str):
        return [complex(value) for value in np.ravel(spreading)]
    if spreading == "chirp":
        return list(fdss_coefficients(waveform.subcarriers, waveform.sweep))
    if spreading == "flat":
        return [1 + 0j] * int(waveform.subcarriers)
    raise ValueError(f'spreading must be "chirp", "flat" or coefficients, not "{spreading}"')


def fdss_shaper(
    waveform: _native.Waveform | None = None,
    mode: str = "shape",
    spreading: str | ArrayLike = "chirp",
) -> _native.fdss_shaper:
    """The FDSS Shaper block: "shape" at the transmitter and "match" at the receiver.

    `spreading` is "chirp", "flat", or one coefficient for each subcarrier, lowest first.
    """
    waveform = waveform or _native.Waveform()
    modes = _native.ShaperMode.__members__
    if mode not in modes:
        raise ValueError(f'mode must be "shape" or "match", not "{mode}"')
    return _native.fdss_shaper(waveform, coefficients_for(waveform, spreading), modes[mode])


def csc_mapper(
    waveform: _native.Waveform | None = None,
    seed: int = 1,
    spreading: str | ArrayLike = "chirp",
    **settings: Any,
) -> _native.csc_mapper:
    """The CSC Mapper block.

    Keywords: `payload`, `repetitions`, `bound`, `abstain_below` and `phase_draws`. Only the last
    needs to know the `spreading` of the FDSS Shaper that follows.
    """
    waveform = waveform or _native.Waveform()
    votes = _native.VoteSettings(seed=seed, **settings)
    if votes.phase_draws > 1:
        votes.coefficients = coefficients_for(waveform, spreading)
    return _native.csc_mapper(waveform, votes)
