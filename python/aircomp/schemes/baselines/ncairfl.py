"""Non-coherent over-the-air federated learning (Wen and others, arXiv 2411.13000)."""

import numpy as np
from numpy.typing import ArrayLike

from ..parts import Decoder, Encoder, Values
from ..round import Round, Symbols
from ..scheme import Scheme

_SILENT = 16  # the fewest subcarriers on which the server hears the noise alone


class SignedEnergy(Encoder):
    """A device sends as energies the values that have the round's signs, and keeps the rest."""

    common_gain = "peak"

    def encode(self, values: Values, round: Round) -> ArrayLike:
        signs, owed = _signs(round), round.memory("owed", values.shape)
        owed += values
        owed *= signs
        amplitudes = np.zeros((round.devices, round.size + _SILENT), np.float32)
        np.maximum(owed, 0, out=amplitudes[:, : round.size])
        np.minimum(owed, 0, out=owed)
        owed *= signs
        # Random phases avoid pulses, and average the cross terms out even if the channel is fixed.
        turns = round.phasors((round.devices, round.subcarriers))
        symbols = round.pack(np.sqrt(amplitudes, out=amplitudes), turns)
        symbols *= round.phasors(symbols.shape[:2])[..., None]
        return symbols


class EnergyOverNoise(Decoder):
    def decode(self, received: Symbols, round: Round) -> ArrayLike:
        energies = np.square(abs(received), dtype=float).mean(axis=0).ravel()
        heard, noise = energies[: round.size], energies[round.size :].mean()
        aggregate: ArrayLike = _signs(round) * (heard - noise) / round.devices
        return aggregate


def _signs(round: Round) -> Values:
    return 1 - 2 * round.shared.integers(2, size=round.size, dtype=bool).astype(np.float32)


scheme = Scheme(SignedEnergy(), EnergyOverNoise())
