"""Step sizes, as in the appendix of Gez and Cohen (IEEE Access, 2023)."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Doubles
from .settings import Averaging, StepRule


@dataclass(frozen=True)
class Steps:
    """How the server moves. `size` is the first step; under "normalised", every step's length."""

    size: float
    rule: StepRule
    averaging: Averaging

    def at(self, round_number: int, direction: Doubles) -> float:
        """The factor that multiplies `direction` in a round numbered from 1."""
        match self.rule:
            case "constant":
                return self.size
            case "inverse-sqrt":
                return self.size / math.sqrt(round_number)
            case "inverse":
                return self.size / round_number
            case "strongly-convex":
                return 2 * self.size / (round_number + 1)
            case "normalised":
                norm = length(direction)
                return self.size / norm if norm > 0 else 0.0


def length(vector: Doubles) -> float:
    """The Euclidean norm. It avoids BLAS, whose threads would spin on after a long vector."""
    return math.sqrt(np.einsum("i,i", vector, vector))
