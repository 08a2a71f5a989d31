"""Comparing random results with theory."""

import numpy as np

SIGMAS = 4.5
"""A correct result lies further off than this once in 150,000 comparisons."""


def assert_mean(draws, expected, slack=0.0):
    """Independent draws, along the first axis, have this mean within their standard error.

    `slack` allows for a known bias, such as the rounding of a published figure.
    """
    draws = np.asarray(draws) * 1.0
    mean = draws.mean(axis=0, dtype=np.result_type(draws, float))
    allowed = SIGMAS * draws.std(axis=0, ddof=1) / np.sqrt(len(draws)) + slack
    assert np.all(np.abs(mean - expected) <= allowed), f"{mean} is not {expected} ± {allowed}"


def gaussian(shape, seed=0):
    """Circular Gaussian numbers of unit power, exact in single precision."""
    random = np.random.default_rng(seed)
    values = (random.standard_normal(shape) + 1j * random.standard_normal(shape)) / np.sqrt(2)
    return values.astype(np.complex64).astype(complex)


def updates(*shape, seed=0):
    """Gaussian values for the devices to send."""
    return np.random.default_rng(seed).standard_normal(shape, np.float32)
