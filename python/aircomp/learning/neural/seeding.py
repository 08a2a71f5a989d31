"""Addressed draws from PyTorch's global generator, which is the one that modules use."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_TURN = threading.Lock()


def seed_at(*address: int) -> int:
    return int(np.random.SeedSequence(address).generate_state(1)[0])


@contextmanager
def seeded(*address: int) -> Iterator[None]:
    """Draws in the block depend only on the address, and the program's own stream is left alone."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed_at(*address))
        yield


@contextmanager
def seeded_everywhere(*address: int) -> Iterator[None]:
    """The same for NumPy's and Python's global generators too, which datasets also draw from."""
    with seeded_in_turn(*address):
        numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
        _, for_numpy, for_python = np.random.SeedSequence(address).generate_state(3).tolist()
        np.random.seed(for_numpy)  # noqa: NPY002
        random.seed(for_python)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)  # noqa: NPY002
            random.setstate(python_state)


def next_draws() -> tuple[float, float, float]:
    """One from each of those three generators."""
    return torch.rand((), dtype=torch.float64).item(), np.random.random(), random.random()  # noqa: NPY002


@contextmanager
def seeded_in_turn(*address: int) -> Iterator[None]:
    """The same for workers, which share the generator and so must wait for each other."""
    with _TURN, seeded(*address):
        yield
