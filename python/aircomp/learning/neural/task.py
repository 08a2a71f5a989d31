"""Any PyTorch module, with data and a loss, as a task."""

import copy
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..arrays import Doubles, Floats, Indices
from ..dataset import Dataset
from ..partitions import partition
from ..randomness import Purpose
from ..settings import SHARING, LearningSettings, Update
from ..shards import Shards
from ..steps import Steps
from ..task import Task
from .datasets import as_dataset
from .parameters import flatten, load, own_copy, size_of, to_numpy, trained, training_norms
from .seeding import seeded_in_turn
from .workers import Workers

MeanLoss = Callable[[Tensor, Tensor], Tensor]

_DEFAULT_BATCH = 32
_CALIBRATION_ROWS = 256
_LOSS_ROWS = 2000
_INFERENCE_BATCH = 64  # small enough for the activations to stay in cache


class NeuralTask(Task):
    """Trains the parameters of `module` that require a gradient, flattened in the module's order.

    `loss(outputs, targets)` is the mean over a batch. `train` and `test` are (inputs, targets), or
    torch Datasets of such pairs; without `test`, a seeded 20% is held out. The task works on
    copies of the module, in which layers that were in `eval()` mode stay so.

    A device normalises with the statistics of its own batch. They are no gradients, so they never
    cross the air: the server measures its own on a fixed sample of the training rows.
    """

    evaluate_every = 10

    def __init__(
        self,
        module: nn.Module,
        loss: MeanLoss,
        train: Any,
        settings: LearningSettings,
        test: Any = None,
    ) -> None:
        module = own_copy(module)
        data = as_dataset(train)
        data, self._test = (
            data.hold_out(settings.seed) if test is None else (data, as_dataset(test))
        )
        self.train = data.at_most(settings.samples, settings.seed)
        self.built_with = settings.model_dump(include={*SHARING, "torch_device", "precision"})
        self._seed = settings.seed
        self._loss = loss
        self._torch_device = _usable_device(settings.torch_device)
        self._bfloat16 = settings.precision == "bfloat16"
        self._workers = Workers(torch.get_num_threads() if self._torch_device.type == "cpu" else 1)

        module = module.float().to(self._torch_device)
        self.size = size_of(trained(module))
        self._initial = np.empty(self.size, np.float32)
        flatten(trained(module), self._initial)
        self.devices = settings.devices
        hands = partition(self.train, settings)
        self._shards = Shards(hands, settings.batch or _DEFAULT_BATCH, settings.seed)
        self._calibration = self.train.at_most(_CALIBRATION_ROWS, settings.seed, Purpose.PROBE)
        self._loss_sample = self.train.at_most(_LOSS_ROWS, settings.seed, Purpose.PROBE)

        self._server_module = copy.deepcopy(module)
        self._server_norms = training_norms(self._server_module)
        self._device_module = module
        for layer in training_norms(module):
            layer.track_running_stats = False
        self._local = threading.local()
        self._draws = self._classifies = False
        self._alone(self._try_out)

    def initial(self) -> Floats:
        return self._initial.copy()

    def gradients(self, model: Floats, round_number: int, devices: range) -> Floats:
        self._check_request(model, devices)
        self._alone(lambda: load(self._device_module, model))
        batches = self._shards.draw(round_number, devices)
        gradients = np.empty((len(devices), self.size), np.float32)

        def compute(device: int) -> None:
            index = device - devices.start
            rows = batches[index, : self._shards.sizes[device]]
            module = self._workers_module()
            _, loss = self._apply(module, self.train, rows, round_number, device)
            weighted = loss * float(self._shards.shares[device])
            parts = torch.autograd.grad(weighted, trained(module), materialize_grads=True)
            flatten(parts, gradients[index])

        self._workers.map(compute, devices)
        return gradients

    def evaluate(self, model: Floats) -> dict[str, float]:
        self._calibrate(model)
        loss, _ = self._score(self._loss_sample, np.arange(len(self._loss_sample)))
        test_loss, accuracy = self._score(self._test, np.arange(len(self._test)))
        quality = {"accuracy": accuracy} if self._classifies else {"test_error": test_loss}
        return {"loss": loss, **quality}

    def device_losses(self, model: Floats) -> Doubles:
        self._calibrate(model)
        shards = zip(self._shards.rows, self._shards.sizes, strict=True)
        return np.array([self._score(self.train, rows[:size])[0] for rows, size in shards])

    def tensors(self, model: Floats) -> dict[str, NDArray[Any]]:
        self._calibrate(model)
        return {name: to_numpy(part) for name, part in self._server_module.state_dict().items()}

    def metadata(self) -> dict[str, str]:
        return self.train.names()

    def default_steps(self, update: Update) -> Steps:
        return Steps(0.001 if update == "sign" else 0.03, "constant", "none")

    def _try_out(self) -> None:
        """Find out on one batch whether the parts fit, draw random numbers, and score classes."""
        rows = self._shards.rows[self._shards.sizes.argmax(), : self._shards.batch]
        with seeded_in_turn(self._seed):
            before = torch.get_rng_state()
            try:
                outputs, loss = self._apply(self._workers_module(), self.train, rows)
            except (RuntimeError, TypeError, IndexError) as error:
                inputs, targets = self.train.inputs[rows].shape, self.train.targets[rows].shape
                raise ValueError(
                    f"the module or loss fails on inputs {inputs} and targets {targets}: {error}"
                ) from error
            # Another device's draws can't be seen here, but its one worker waits for nobody.
            self._draws = not (outputs.is_cpu and torch.equal(before, torch.get_rng_state()))
        if not (isinstance(loss, Tensor) and loss.numel() == 1 and loss.requires_grad):
            raise ValueError(
                "the loss must be a tensor of one number that depends on the parameters"
            )
        self._classifies = bool(self._test.classes) and outputs.ndim == 2 and outputs.shape[1] > 1

    def _workers_module(self) -> nn.Module:
        """This thread's view of the devices' parameters, with the buffers as they first were."""
        shared = self._device_module
        if not hasattr(self._local, "module"):
            self._local.module = copy.deepcopy(shared, {id(p): p for p in shared.parameters()})
        module: nn.Module = self._local.module
        for buffer, first in zip(module.buffers(), shared.buffers(), strict=True):
            buffer.detach().copy_(first)
        return module

    def _calibrate(self, model: Floats) -> None:
        """Leave the server's module in `eval()` mode, with `model` and statistics that suit it."""
        self._check_request(model)

        @torch.no_grad()
        def calibrate() -> None:
            load(self._server_module, model)
            self._server_module.eval()
            for layer in self._server_norms:
                layer.train().reset_running_stats()
                layer.momentum = None
            if self._server_norms:
                self._apply(
                    self._server_module, self._calibration, np.arange(len(self._calibration))
                )
            self._server_module.eval()

        self._alone(calibrate)

    def _score(self, data: Dataset, rows: Indices) -> tuple[float, float]:
        """The mean loss of the server's module on these rows, and the fraction classed right."""

        @torch.no_grad()
        def totals(batch: Indices) -> tuple[float, float]:
            outputs, loss = self._apply(self._server_module, data, batch, 0, int(batch[0]))
            guesses = to_numpy(outputs.argmax(dim=1)) if self._classifies else None
            right = 0 if guesses is None else np.sum(guesses == data.targets[batch])
            return loss.item() * len(batch), float(right)

        batches = np.split(rows, range(_INFERENCE_BATCH, len(rows), _INFERENCE_BATCH))
        loss, accuracy = np.sum(self._workers.map(totals, batches), axis=0) / len(rows)
        return float(loss), float(accuracy)

    def _apply(
        self, module: nn.Module, data: Dataset, rows: Indices, *address: int
    ) -> tuple[Tensor, Tensor]:
        """The outputs and the loss on these rows. Any random draws follow from the address."""
        with seeded_in_turn(self._seed, *address) if self._draws else nullcontext():
            with torch.autocast(self._torch_device.type, torch.bfloat16, enabled=self._bfloat16):
                outputs = module(self._tensor(data.inputs[rows]))
            if not isinstance(outputs, Tensor):
                raise ValueError(f"the module must return a tensor, not {type(outputs).__name__}")
            outputs = outputs if outputs.is_complex() else outputs.float()
            return outputs, self._loss(outputs, self._tensor(data.targets[rows]))

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        dtype = {"f": torch.float32, "c": torch.complex64}.get(array.dtype.kind)
        if array.dtype == np.int16:  # a converter's samples; no layer takes them as they are
            dtype = torch.float32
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
