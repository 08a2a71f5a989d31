"""Dropout in a stack of devices, with the masks that each would draw alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from .seeding import seed_at


@dataclass(frozen=True)
class Dropout:
    """One call of `functional.dropout`. PyTorch draws its mask in the order of `like`'s memory."""

    like: Tensor
    kept: float


def dropout_in(function: Callable[..., Any], given: Any, named: Any) -> Dropout | None:
    """What a call that reached a `TorchFunctionMode` draws, if it is one of dropout that does."""
    if function is functional.dropout and named["training"] and 0 < named["p"] < 1:
        return Dropout(given[0], 1 - named["p"])
    return None


def draw_masks(dropouts: Sequence[Dropout], addresses: Sequence[Sequence[int]]) -> list[Tensor]:
    """For each call, the factors of every address along a new first axis."""
    generator = torch.Generator()
    masks: list[list[Tensor]] = [[] for _ in dropouts]
    for address in addresses if dropouts else ():
        generator.manual_seed(seed_at(*address))
        for drawn, call in zip(masks, dropouts, strict=True):
            drawn.append(torch.empty_like(call.like).bernoulli_(call.kept, generator=generator))
    return [torch.stack(drawn).div_(call.kept) for drawn, call in zip(masks, dropouts, strict=True)]


class Masked(TorchFunctionMode):
    """Inside it, dropout applies these masks in turn, and draws nothing."""

    def __init__(self, masks: Iterable[Tensor]) -> None:
        self._masks = iter(masks)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if dropout_in(func, args, kwargs) is None:
            return func(*args, **(kwargs or {}))
        mask = next(self._masks)
        return args[0].mul_(mask) if kwargs["inplace"] else args[0] * mask
