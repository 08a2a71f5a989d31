"""Locate a transmitter from each device's range to it, with a plain gradient function.

    python own_gradient.py
    aircomp train --task own_gradient.py:make_task --scheme sgma --step 2

In Companion, type own_gradient.py:make_task as the Learning Settings block's Task.
"""

import numpy as np
from gnuradio import aircomp

TRANSMITTER_M = np.array([3.0, -2.0])


def make_task(settings: aircomp.LearningSettings) -> aircomp.Task:
    places_m = np.random.default_rng(settings.seed).uniform(-10, 10, (settings.devices, 2))
    ranges_m = np.linalg.norm(places_m - TRANSMITTER_M, axis=1)

    def gradient(guess_m: np.ndarray, device: int) -> np.ndarray:
        offset_m = guess_m - places_m[device]
        return offset_m * (1 - ranges_m[device] / np.linalg.norm(offset_m))

    def loss(guess_m: np.ndarray) -> float:
        return np.mean((np.linalg.norm(guess_m - places_m, axis=1) - ranges_m) ** 2) / 2

    return aircomp.GradientTask(gradient, np.zeros(2), settings, loss)


if __name__ == "__main__":
    history = aircomp.train(task=make_task, scheme="sgma", step=2)
    print(f"loss {history[0]['loss']:.2g} at first, {history[-1]['loss']:.2g} at last")
