"""The gradients of the paper's network, as a plain PyTorch loop in float32."""

from pathlib import Path

import numpy as np
import torch
from gnuradio.aircomp.learning.sources.mnist import load_mnist
from torch import Tensor, nn

from ..job import Array, Evidence, Job, require_close

# bfloat16 keeps 8 bits, and the errors grow on the way back through three batch norms.
_TOLERANCES = {"float32": 1e-3, "bfloat16": 0.1}


def gradients(devices: int, batch: int, data: str, precision: str) -> Job:
    """`precision` is ours, and sets only how closely the two must agree."""
    train, _ = load_mnist(Path(data))
    images, labels = _tensors(train.inputs[: devices * batch], train.targets[: devices * batch])
    network = nn.Sequential(
        *_layer(1, size=5, padding=0),
        *_layer(20, size=3, padding=1),
        *_layer(20, size=3, padding=1),
        nn.Flatten(),
        nn.Linear(11_520, 10),
    )

    def gradient(images: Tensor, labels: Tensor) -> Tensor:
        loss = nn.functional.cross_entropy(network(images), labels)
        return nn.utils.parameters_to_vector(torch.autograd.grad(loss, list(network.parameters())))

    def check(ours: Evidence) -> None:
        nn.utils.vector_to_parameters(torch.from_numpy(ours["model"]), network.parameters())
        theirs = gradient(*_tensors(ours["images"], ours["labels"]))
        require_close("gradient", theirs.numpy(), ours["gradient"], _TOLERANCES[precision])

    batches = list(zip(torch.split(images, batch), torch.split(labels, batch), strict=True))
    return Job(lambda: torch.stack([gradient(*pair) for pair in batches]), check=check)


def _layer(inputs: int, size: int, padding: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, 20, size, padding=padding), nn.BatchNorm2d(20), nn.ReLU(inplace=True)]


def _tensors(images: Array, labels: Array) -> tuple[Tensor, Tensor]:
    return torch.tensor(images[:, None] / np.float32(255)), torch.tensor(labels, dtype=torch.int64)
