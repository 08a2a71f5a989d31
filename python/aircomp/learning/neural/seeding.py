"""Addressed draws from PyTorch's global generator, which is the one that modules use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_TURN = threading.Lock()


@contextmanager
def seeded(*address: int) -> Iterator[None]:
    """Draws in the block depend only on the address, and the program's own stream is left alone."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(np.random.SeedSequence(address).generate_state(1)[0]))
        yield


@contextmanager
def seeded_in_turn(*address: int) -> Iterator[None]:
    """The same for workers, which share the generator and so must wait for each other."""
    with _TURN, seeded(*address):
        yield
