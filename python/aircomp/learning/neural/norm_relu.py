"""Batch norm and ReLU in one layer, quick on a CPU when there are few channels.

PyTorch vectorises a channels-last batch norm over the channels, and 20 channels fill its vectors
badly. Here a whole image row, width × channels values, is taken as the channels of a wider batch
norm, whose sums are then pooled over the width.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class NormReLU(nn.BatchNorm2d):
    """`relu(BatchNorm2d(x))`, with the parameters and statistics of `BatchNorm2d`."""

    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and self.training and not self.track_running_stats):
            return super().forward(input).relu_()
        images, channels, height, width = input.shape
        rows = input.permute(0, 2, 3, 1).reshape(images * height, width * channels)
        output: Tensor = _RowWise.apply(rows, self.weight, self.bias, self.eps)  # type: ignore[no-untyped-call]
        return output.view(images, height, width, channels).permute(0, 3, 1, 2)


class _RowWise(torch.autograd.Function):
    """The layer on a matrix whose columns cycle through the channels."""

    @staticmethod
    def forward(context: Any, rows: Tensor, gain: Tensor, bias: Tensor, epsilon: float) -> Tensor:
        width = rows.shape[1] // len(gain)
        column_statistics = torch.batch_norm_update_stats(rows, None, None, 0.0)
        means, variances = (part.float().view(width, -1) for part in column_statistics)
        mean = means.mean(dim=0)
        variance = (variances + (means - mean) ** 2).mean(dim=0)
        mean, variance, gain, bias = torch.stack([mean, variance, gain, bias]).repeat(1, width)
        output = functional.batch_norm(rows, mean, variance, gain, bias, eps=epsilon).relu_()
        context.save_for_backward(rows, output, mean, (variance + epsilon).rsqrt(), gain)
        context.width = width
        return output

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, output, mean, inverse_deviation, gain = context.saved_tensors
        width = context.width
        slope = torch.ops.aten.threshold_backward(slopes[0], output, 0)
        _, *column_sums = torch.ops.aten.native_batch_norm_backward(
            slope, rows, gain, None, None, mean, inverse_deviation, True, 0.0, [False, True, True]
        )
        sums = torch.stack(column_sums).view(2, width, -1).sum(dim=1)
        gain_mean, bias_mean = sums.repeat(1, width) / (len(rows) * width)

        # dx = γ/σ · (dy − mean(dy) − x̂ mean(dy x̂)). All but the first term is an affine map of
        # x, which an inference batch norm applies in one pass and with float32 coefficients.
        scale = gain * inverse_deviation
        row_slope = functional.batch_norm(
            rows, mean, inverse_deviation**-2, -scale * gain_mean, -scale * bias_mean, eps=1e-30
        )
        row_slope.addcmul_(slope, scale.to(slope.dtype))
        return row_slope, sums[0], sums[1], None
