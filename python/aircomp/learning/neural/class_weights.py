"""Losses that aren't a mean over the rows: sums, and means over the targets' weights."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from .forward import MeanLoss


def pooled(loss: MeanLoss, targets: NDArray[Any]) -> MeanLoss:
    """A loss whose mean over any split of these training targets is that over all of them.

    PyTorch divides by the weights in the batch. On a device that holds one class they would
    cancel, and a batch of ignored targets alone would give NaN.
    """
    if getattr(loss, "reduction", None) == "sum":
        return lambda outputs, batch: loss(outputs, batch) / len(batch)
    if type(loss) not in (nn.CrossEntropyLoss, nn.NLLLoss) or targets.dtype.kind != "i":
        return loss
    summed: Any = copy.copy(loss)
    counted = targets[targets != summed.ignore_index]
    if summed.reduction != "mean" or (summed.weight is None and counted.size == targets.size):
        return loss
    total = float(counted.size)
    if summed.weight is not None:  # PyTorch names a target that is out of range
        total = float(np.take(summed.weight.tolist(), counted, mode="clip").sum())
    if total == 0:
        raise ValueError("the loss ignores every training target, or gives it the weight 0")
    summed.reduction, row_weight = "sum", total / len(targets)
    return lambda outputs, batch: summed(outputs, batch) / (len(batch) * row_weight)
