"""Buffers that a forward pass changes, such as spectral norm's vectors or running statistics."""

import torch
from torch import Tensor, nn

_LARGEST_EXACT_INTEGER = 2**24  # in float32


def copy_buffers(source: nn.Module, target: nn.Module) -> None:
    """Replaces them, as a forward pass may have given one another shape."""
    for theirs, ours in zip(source.modules(), target.modules(), strict=True):
        for name, buffer in theirs.named_buffers(recurse=False):
            ours._buffers[name] = buffer.detach().clone()


def adopt_shapes(used: nn.Module, fresh: nn.Module) -> None:
    """Takes over the buffers that got their shape only in the first forward pass."""
    for theirs, ours in zip(used.modules(), fresh.modules(), strict=True):
        for name, buffer in theirs.named_buffers(recurse=False):
            if getattr(ours._buffers.get(name), "shape", None) != buffer.shape:
                ours._buffers[name] = buffer.detach().clone()


def state_names(before: nn.Module, after: nn.Module) -> list[str]:
    """The buffers to keep between rounds: none, unless a pass changed one.

    Then the others count too, since some change only now and then.
    """
    pairs = {
        name: (first, after.get_buffer(name))
        for name, first in before.named_buffers()
        if _fits_a_vector(first) and after.get_buffer(name).shape == first.shape
    }
    return [] if all(torch.equal(*pair) for pair in pairs.values()) else list(pairs)


def _fits_a_vector(buffer: Tensor) -> bool:
    if buffer.layout != torch.strided:
        return False
    is_whole = not (buffer.is_floating_point() or buffer.is_complex())
    return not (is_whole and (buffer.long().abs() > _LARGEST_EXACT_INTEGER).any())
