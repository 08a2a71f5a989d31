"""Dense layers and cross-entropy with a batch's rows along the last axis of memory.

In a stack, a dense layer's gradient then comes out in its weight's own order, and a softmax over a
few classes fills the processor's vectors.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode


class RowsLast(TorchFunctionMode):
    """Inside it, those calls give the same shapes and values, but with other strides."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        named = kwargs or {}
        if func is functional.linear and not named and args[0].ndim == args[1].ndim == 2:
            return _linear(*args)
        if func is functional.cross_entropy and _is_plain(*args, **named):
            return _cross_entropy(args[0], args[1], named["ignore_index"])
        return func(*args, **named)


def _linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    product = torch.mm(weight, rows.t())
    return (product if bias is None else product.add_(bias.view(-1, 1))).t()


def _is_plain(scores: Tensor, targets: Tensor, **options: Any) -> bool:
    unset = all(options[name] is None for name in ("weight", "size_average", "reduce"))
    is_mean = options["reduction"] == "mean" and options["label_smoothing"] == 0
    return unset and is_mean and scores.ndim == 2 and targets.dtype == torch.int64


def _cross_entropy(scores: Tensor, targets: Tensor, ignored: int) -> Tensor:
    counted = targets != ignored
    picked = scores.t().log_softmax(dim=0).gather(0, (targets * counted).unsqueeze(0))
    return picked.where(counted, 0).sum() / -counted.sum()
