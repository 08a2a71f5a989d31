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
        features = self.norm1(_convolve(self.conv1, features))
        features = self.norm2(_convolve(self.conv2, features))
        features = self.norm3(_convolve(self.conv3, features))
        # As a convolution the size of its input, the dense layer reads channels-last features.
        weight = self.dense.weight.view(_CLASSES, _FILTERS, _FEATURE_SIDE, _FEATURE_SIDE)
        return functional.conv2d(features, weight, self.dense.bias).flatten(1)

    def _draw_weights(self, seed: int) -> None:
        """PyTorch's default distribution, from our seed instead of its global generator."""
        random = generator(seed, Purpose.INITIAL_MODEL)
        for layer in (self.conv1, self.conv2, self.conv3, self.dense):
            bound = 1 / math.sqrt(layer.weight[0].numel())
            for parameter in layer.parameters():
                parameter.detach().numpy()[...] = random.uniform(-bound, bound, parameter.shape)


def _convolve(layer: nn.Conv2d, features: Tensor) -> Tensor:
    """The batch norm that follows cancels the bias, so its gradient is 0 and needs no computing."""
    assert layer.bias is not None
    return functional.conv2d(features, layer.weight, layer.bias.detach(), padding=layer.padding)
