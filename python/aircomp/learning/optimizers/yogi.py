"""Yogi, by Zaheer and others: Adam with a mean square that forgets large gradients more slowly."""

from .adam import Adam
from .optimizer import Vector


class Yogi(Adam):
    def power_change(self, power: Vector, square: Vector) -> Vector:
        import numpy as np

        return np.sign(square - power) * square
