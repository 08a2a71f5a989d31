"""The gradients of networks, as plain PyTorch loops in float32."""

from pathlib import Path

import numpy as np
import torch
from gnuradio.aircomp.learning.sources.mnist import load_mnist
from torch import Tensor, nn

from ..inputs import classes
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


def small_network(devices: int, local_steps: int) -> Job:
    """It gets its batches free, and keeps the parameters in one vector, so a step is one call."""
    network = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
    parameters = list(network.parameters())
    model = nn.utils.parameters_to_vector(parameters).detach()
    own, later = model.clone(), torch.empty_like(model)
    nn.utils.vector_to_parameters(own, parameters)  # they become views of it

    def gradient(inputs: Tensor, labels: Tensor, out: Tensor) -> Tensor:
        loss = nn.functional.cross_entropy(network(inputs), labels)
        return torch.cat([part.view(-1) for part in torch.autograd.grad(loss, parameters)], out=out)

    def updates(batches: list[tuple[Tensor, Tensor]]) -> Tensor:
        rows = torch.empty(len(batches), len(model))
        for total, batch in zip(rows, batches, strict=True):
            if local_steps > 1:
                own.copy_(model)
            gradient(*batch, total)
            for _ in range(1, local_steps):
                torch.sub(model, total, alpha=0.1, out=own)
                total.add_(gradient(*batch, later))
        return rows.div_(local_steps) if local_steps > 1 else rows

    def by_device(inputs: Array, labels: Array) -> list[tuple[Tensor, Tensor]]:
        return list(zip(torch.tensor(inputs), torch.tensor(labels), strict=True))

    def check(ours: Evidence) -> None:
        own.copy_(model.copy_(torch.from_numpy(ours["model"])))
        theirs = updates(by_device(ours["inputs"], ours["labels"]))
        require_close("updates", theirs.numpy(), ours["updates"], _TOLERANCES["float32"])

    inputs, labels = classes(devices * 32, 64)
    batches = by_device(inputs.reshape(devices, 32, 64), labels.reshape(devices, 32))
    return Job(lambda: updates(batches), check=check)


def _layer(inputs: int, size: int, padding: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, 20, size, padding=padding), nn.BatchNorm2d(20), nn.ReLU(inplace=True)]


def _tensors(images: Array, labels: Array) -> tuple[Tensor, Tensor]:
    return torch.tensor(images[:, None] / np.float32(255)), torch.tensor(labels, dtype=torch.int64)
