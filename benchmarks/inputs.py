"""The seeded inputs that both sides work on."""

import struct
from pathlib import Path

import numpy as np

from .job import Array

EPA_DELAYS_S = np.array([0, 30, 70, 90, 110, 190, 410]) * 1e-9
_EPA_POWERS = 10 ** (np.array([0, -1, -2, -3, -8, -17.2, -20.8]) / 10)
EPA_POWERS = _EPA_POWERS / _EPA_POWERS.sum()

NOISY_SNR_DB = -20.0
"""Where noise outweighs the signal, so that a check sees its power."""


def updates(devices: int, values: int) -> Array:
    return np.random.default_rng(1).standard_normal((devices, values), np.float32)


def complex_normal(random: np.random.Generator, *shape: int, power: float = 1.0) -> Array:
    parts = random.standard_normal((*shape, 2), np.float32)
    parts *= np.float32(np.sqrt(power / 2))
    return parts.view(np.complex64)[..., 0]


def signal(samples: int = 2**17) -> Array:
    return complex_normal(np.random.default_rng(2), samples)


def regression(rows: int, features: int) -> tuple[Array, Array]:
    """Features, and a noisy target that depends on every third."""
    random = np.random.default_rng(3)
    inputs = random.standard_normal((rows, features))
    return inputs, inputs[:, ::3].sum(axis=1) + random.standard_normal(rows)


def classes(rows: int, features: int) -> tuple[Array, Array]:
    """Features, and one of ten labels."""
    random = np.random.default_rng(5)
    return random.standard_normal((rows, features), np.float32), random.integers(10, size=rows)


def write_random_digits(folder: Path, count: int) -> None:
    """Random images and labels, in the files and shapes of MNIST."""
    random = np.random.default_rng(4)
    for part in ("train", "t10k"):
        for name, array in (
            ("images-idx3", random.integers(256, size=(count, 28, 28), dtype=np.uint8)),
            ("labels-idx1", random.integers(10, size=count, dtype=np.uint8)),
        ):
            header = struct.pack(f">2xBB{array.ndim}I", 0x08, array.ndim, *array.shape)
            (folder / f"{part}-{name}-ubyte").write_bytes(header + array.tobytes())
