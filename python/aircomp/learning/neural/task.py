"""Any PyTorch module, with data and a loss, as a task."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from ..arrays import Doubles, Floats, Indices
from ..dataset import Dataset
from ..partitions import partition
from ..randomness import Purpose
from ..settings import LearningSettings, Update
from ..shards import Shards
from ..steps import Steps
from ..task import Task
from .workers import Workers

MeanLoss = Callable[[Tensor, Tensor], Tensor]

_DEFAULT_BATCH = 32
_CALIBRATION_ROWS = 256
_LOSS_ROWS = 2000
_INFERENCE_BATCH = 64  # small enough for the activations to stay in cache


class NeuralTask(Task):
    """Trains the parameters of `module` that require a gradient, flattened in the module's order.

    `loss(outputs, targets)` is the mean over a batch. The module must draw no random numbers, and
    its forward pass must change nothing but batch-norm statistics. The task works on copies.

    A device normalises with the statistics of its own batch. They are no gradients, so they never
    cross the air: the server measures its own on a fixed sample of the training rows.
    """

    evaluate_every = 10

    def __init__(
        self,
        module: nn.Module,
        loss: MeanLoss,
        train: Dataset,
        test: Dataset,
        settings: LearningSettings,
    ) -> None:
        self.train = train.at_most(settings.samples, settings.seed)
        self._test = test
        self._loss = loss
        self._torch_device = _usable_device(settings.torch_device)
        self._bfloat16 = settings.precision == "bfloat16"
        self._workers = Workers(torch.get_num_threads() if self._torch_device.type == "cpu" else 1)

        self._initial = _to_numpy(torch.cat([part.reshape(-1) for part in _trained(module)]))
        self.size = self._initial.size
        self.devices = settings.devices
        hands = partition(self.train.strata(), settings)
        self._shards = Shards(hands, settings.batch or _DEFAULT_BATCH, settings.seed)
        self._calibration = self.train.at_most(_CALIBRATION_ROWS, settings.seed, Purpose.PROBE)
        self._loss_sample = self.train.at_most(_LOSS_ROWS, settings.seed, Purpose.PROBE)

        self._server_module = copy.deepcopy(module).to(self._torch_device)
        # With no running statistics to write, all workers can share this one.
        self._device_module = copy.deepcopy(self._server_module).train()
        for layer in _batch_norms(self._device_module):
            layer.track_running_stats = False

    def initial(self) -> Floats:
        return self._initial.copy()

    def gradients(self, model: Floats, round_number: int, devices: range) -> Floats:
        self._check_request(model, devices)
        self._alone(lambda: _load(self._device_module, model))
        parameters = _trained(self._device_module)
        batches = self._shards.draw(round_number, devices)
        gradients = np.empty((len(devices), self.size), np.float32)

        def compute(device: int) -> None:
            index = device - devices.start
            rows = batches[index, : self._shards.sizes[device]]
            outputs = self._forward(self._device_module, self.train.inputs[rows])
            loss = self._loss(outputs, self._tensor(self.train.targets[rows]))
            weighted = loss * float(self._shards.shares[device])
            parts = torch.autograd.grad(weighted, parameters, materialize_grads=True)
            for place, part in zip(_views(gradients[index], parameters), parts, strict=True):
                place.copy_(part)

        self._workers.map(compute, devices)
        return gradients

    def evaluate(self, model: Floats) -> dict[str, float]:
        self._calibrate(model)
        loss, _ = self._score(self._loss_sample, np.arange(len(self._loss_sample)))
        test_loss, accuracy = self._score(self._test, np.arange(len(self._test)))
        quality = {"accuracy": accuracy} if self._test.classes else {"test_error": test_loss}
        return {"loss": loss, **quality}

    def device_losses(self, model: Floats) -> Doubles:
        self._calibrate(model)
        shards = zip(self._shards.rows, self._shards.sizes, strict=True)
        return np.array([self._score(self.train, rows[:size])[0] for rows, size in shards])

    def tensors(self, model: Floats) -> dict[str, NDArray[Any]]:
        self._calibrate(model)
        return {name: _to_numpy(part) for name, part in self._server_module.state_dict().items()}

    def metadata(self) -> dict[str, str]:
        return self.train.names()

    def default_steps(self, update: Update) -> Steps:
        return Steps(0.001 if update == "sign" else 0.03, "constant", "none")

    def _calibrate(self, model: Floats) -> None:
        """Leave the server's module in `eval()` mode, with `model` and statistics that suit it."""
        self._check_request(model)

        @torch.no_grad()
        def calibrate() -> None:
            _load(self._server_module, model)
            for layer in _batch_norms(self._server_module):
                layer.reset_running_stats()
                layer.momentum = None
            self._forward(self._server_module.train(), self._calibration.inputs)
            self._server_module.eval()

        self._alone(calibrate)

    def _score(self, data: Dataset, rows: Indices) -> tuple[float, float]:
        """The mean loss of the server's module on these rows, and the fraction classed right."""

        @torch.no_grad()
        def totals(batch: Indices) -> tuple[float, float]:
            outputs = self._forward(self._server_module, data.inputs[batch])
            targets = self._tensor(data.targets[batch])
            right = (outputs.argmax(dim=1) == targets).sum().item() if data.classes else 0
            return self._loss(outputs, targets).item() * len(batch), right

        batches = np.split(rows, range(_INFERENCE_BATCH, len(rows), _INFERENCE_BATCH))
        loss, accuracy = np.sum(self._workers.map(totals, batches), axis=0) / len(rows)
        return float(loss), float(accuracy)

    def _forward(self, module: nn.Module, inputs: NDArray[Any]) -> Tensor:
        with torch.autocast(self._torch_device.type, torch.bfloat16, enabled=self._bfloat16):
            outputs: Tensor = module(self._tensor(inputs))
        return outputs.float()

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        dtype = torch.float32 if array.dtype.kind == "f" else None
        return torch.tensor(array, dtype=dtype, device=self._torch_device)

    def _alone(self, work: Callable[[], None]) -> None:
        """Run on a worker, as the caller's thread would spread the work over every core."""
        self._workers.map(lambda job: job(), [work])


def _usable_device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).cpu()
    # PyTorch reports a backend that it was built without by any of these.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"torch_device {name!r} cannot be used: {error}") from error
    return torch.device(name)


def _trained(module: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


def _batch_norms(module: nn.Module) -> list[_BatchNorm]:
    return [layer for layer in module.modules() if isinstance(layer, _BatchNorm)]


def _views(vector: Floats, parameters: list[nn.Parameter]) -> list[Tensor]:
    """The parts of a flat vector, each in the shape of its parameter."""
    parts = torch.split(torch.from_numpy(vector), [parameter.numel() for parameter in parameters])
    return [part.view(like.shape) for part, like in zip(parts, parameters, strict=True)]


def _load(module: nn.Module, model: Floats) -> None:
    parameters = _trained(module)
    # PyTorch warns about a view of a read-only array, which a model from a message may be.
    for parameter, part in zip(parameters, _views(model.copy(), parameters), strict=True):
        parameter.detach().copy_(part)


def _to_numpy(tensor: Tensor) -> NDArray[Any]:
    return np.array(tensor.detach().cpu().numpy(), order="C")
