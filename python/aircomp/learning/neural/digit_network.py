"""The image classifier of Hoque, Adeli and Şahin (arXiv 2206.10784)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..randomness import Purpose, generator
from .norm_relu import NormReLU

_FILTERS = 20
_FEATURE_SIDE = 24
_CLASSES = 10


class DigitNetwork(nn.Module):
    """Three convolutions, each with batch norm and ReLU, then a dense layer: 123,090 parameters.

    It maps (images, 28, 28) raw pixels to class scores. Activations are kept channels-last, which
    halves the time of a convolution, while the state dict has PyTorch's usual shapes and order.
    """

    pixel_scale: Tensor

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.register_buffer("pixel_scale", torch.tensor(255.0))
        self.conv1 = nn.Conv2d(1, _FILTERS, 5)
        self.norm1 = NormReLU(_FILTERS)
        self.conv2 = nn.Conv2d(_FILTERS, _FILTERS, 3, padding=1)
        self.norm2 = NormReLU(_FILTERS)
        self.conv3 = nn.Conv2d(_FILTERS, _FILTERS, 3, padding=1)
        self.norm3 = NormReLU(_FILTERS)
        self.dense = nn.Linear(_FILTERS * _FEATURE_SIDE**2, _CLASSES)
        self._draw_weights(seed)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pixels: Tensor) -> Tensor:
        features = (pixels / self.pixel_scale).unsqueeze(3).permute(0, 3, 1, 2)
        features = _layer(self.conv1, self.norm1, features)
        features = _layer(self.conv2, self.norm2, features)
        features = _layer(self.conv3, self.norm3, features)
        # The dense weights are fewer than a batch's features, so they are the ones to reorder.
        weight = self.dense.weight.view(_CLASSES, _FILTERS, -1).mT.flatten(1)
        rows = features.permute(0, 2, 3, 1).flatten(1)
        return torch.addmm(self.dense.bias[:, None], weight, rows.T).T

    def _draw_weights(self, seed: int) -> None:
        """PyTorch's default distribution, from our seed instead of its global generator."""
        random = generator(seed, Purpose.INITIAL_MODEL)
        for layer in (self.conv1, self.conv2, self.conv3, self.dense):
            bound = 1 / math.sqrt(layer.weight[0].numel())
            for parameter in layer.parameters():
                parameter.detach().numpy()[...] = random.uniform(-bound, bound, parameter.shape)


def _layer(convolution: nn.Conv2d, norm: NormReLU, features: Tensor) -> Tensor:
    weight, bias, padding = convolution.weight, convolution.bias, convolution.padding
    assert bias is not None
    if norm.training:
        # The batch norm cancels the bias, so its gradient is 0 and needs no computing.
        return norm.forward(functional.conv2d(features, weight, bias.detach(), padding=padding))
    # With fixed statistics the norm is an affine map, which the convolution can apply.
    assert norm.running_mean is not None
    assert norm.running_var is not None
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    weight, bias = weight * scale.view(-1, 1, 1, 1), (bias - norm.running_mean) * scale + norm.bias
    return functional.conv2d(features, weight, bias, padding=padding).relu_()
