"""What a module does in one device's forward pass."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from .dropout import Dropout, dropout_in

_HOOKS = (Tensor.register_hook, Tensor.retain_grad)
_VIEWS = (Tensor.view, Tensor.view_as, torch.view_as_complex)


class Watch(TorchFunctionMode):
    """Notes the PyTorch calls that are made inside it.

    Attributes:
        values: how many numbers the calls gave, views aside.
        dropouts: the calls of dropout, in their order.
        suits_vmap: false after a call that `torch.vmap` gets wrong with no error, and only on
            some batches, so that a trial may not show it.
        needs_strides: whether it takes a `view`, which only some orders of memory allow.
    """

    def __init__(self) -> None:
        self.values = 0
        self.dropouts: list[Dropout] = []
        self.suits_vmap = True
        self.needs_strides = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if dropout := dropout_in(func, args, kwargs):
            self.dropouts.append(dropout)
        if func in _HOOKS or _looks_up_trained_rows(func, args):
            self.suits_vmap = False
        self.needs_strides |= func in _VIEWS
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and result._base is None:
            self.values += result.numel()
        return result


def _looks_up_trained_rows(function: Any, given: Any) -> bool:
    """vmap joins the devices' tables into one, so misses `padding_idx` and rows out of range."""
    return function is functional.embedding and given[1].requires_grad
