"""Making one channel of several antennas' channels."""

import numpy as np

from .round import Symbols

_PASSES = 10


def combiner(estimates: Symbols) -> Symbols:
    """Weights of the shape (antennas, subcarriers), and of unit length on each subcarrier, that
    raise the sum of the magnitudes of the devices' `combined` channels."""
    weights = np.ones(estimates.shape[1:], np.complex64)
    if len(weights) == 1:
        return weights
    strongest = np.linalg.norm(estimates, axis=1).argmax(axis=0)
    weights = _unit(estimates[strongest, :, np.arange(len(strongest))].T.conj())
    for _ in range(_PASSES):  # each can only raise that sum
        phases = np.exp(1j * np.angle(combined(estimates, weights)))
        weights = _unit(np.einsum("klm,km->lm", estimates.conj(), phases))
    return weights


def combined(estimates: Symbols, weights: Symbols) -> Symbols:
    """The channels, as (devices, subcarriers), from each device to the antennas' weighted sum."""
    channels: Symbols = np.einsum("klm,lm->km", estimates, weights)
    return channels


def _unit(weights: Symbols) -> Symbols:
    scaled: Symbols = weights / np.linalg.norm(weights, axis=0).clip(1e-30)
    return scaled
