"""The exact aggregates, against which the schemes are measured. They need no encoder."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .parts import Decoder
from .round import Round


class ExactMean(Decoder):
    def decode(self, received: NDArray[Any], round: Round) -> ArrayLike:
        mean: ArrayLike = received.mean(axis=0, dtype=np.float64)
        return mean


class ExactMajority(Decoder):
    kind = "sign"

    def decode(self, received: NDArray[Any], round: Round) -> ArrayLike:
        majority: ArrayLike = np.sign(np.sign(received).sum(axis=0))
        return majority
