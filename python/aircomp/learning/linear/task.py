"""A penalised linear model whose rows are shared among devices."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles, Floats
from ..dataset import Dataset
from ..partitions import partition
from ..settings import SHARING, LearningSettings, StepRule, Update
from ..shards import Shards
from ..steps import Steps
from ..task import Task
from .losses import Loss, Penalty, Squared
from .scaling import Scaling
from .targets import Targets

MAX_SCORES = 100_000_000
MAX_HELD = 400_000_000  # every device is padded to the size of the largest


@dataclass(frozen=True)
class Problem:
    """A kind of linear task, with its defaults.

    `step` is the first subgradient step as a multiple of 1/curvature, which `step_rule` then
    shrinks. `sign_step` is the first step of signSGD.
    """

    loss: type[Loss]
    targets: Callable[[Dataset], Targets]
    step: float
    step_rule: StepRule
    sign_step: float
    l1: float = 0.0
    l2: float = 0.0


class LinearTask(Task):
    """Minimises the mean loss on standardised features, plus a penalty that spares the bias.

    The model is a (outputs, features + 1) matrix, row by row, with the bias in the last column.
    Products are stacks of one small matrix a device. That keeps a device's result independent of
    its neighbours, and BLAS from waking threads for work too small to share.
    """

    # Analog noise grows with the gradients, so at a hopeless SNR a free model overflows. On
    # standardised data, this ball is out of a healthy run's reach.
    radius = 1000.0

    def __init__(self, problem: Problem, data: Dataset, settings: LearningSettings) -> None:
        train, self._test = data.hold_out(settings.seed)
        self.train = train.at_most(settings.samples, settings.seed)
        self.built_with = settings.model_dump(include={*SHARING, "l1", "l2", "huber"})
        self._problem = problem
        self._loss = problem.loss(settings.huber)
        self._penalty = Penalty(
            problem.l1 if settings.l1 is None else settings.l1,
            problem.l2 if settings.l2 is None else settings.l2,
            settings.huber,
        )
        self._scaling = Scaling(self.train.inputs)
        self._coding = problem.targets(self.train)
        if len(data) * self._coding.outputs > MAX_SCORES:
            raise ValueError(f"rows × classes is past the limit of {MAX_SCORES:,}")
        self._shape = (self._coding.outputs, data.inputs.shape[1] + 1)
        self.size = self._shape[0] * self._shape[1]
        self.devices = settings.devices
        self.strong_convexity = self._penalty.l2

        shards = Shards(partition(self.train, settings), settings.batch, settings.seed)
        if shards.rows.size * max(self._shape) > MAX_HELD:
            raise ValueError(
                f"devices × the most rows on one × columns is past the limit of {MAX_HELD:,}"
            )
        self._shards = shards
        self._features = self._design(self.train).astype(np.float32)
        self._targets = self._coding.encode(self.train.targets).astype(np.float32)
        self._held_features, self._held_targets = self._gather(shards.rows)
        self._row_weights = shards.averaging_weights(shards.rows.shape[1])[:, None]
        batch_weights = shards.averaging_weights(shards.batch) * shards.shares[:, None]
        self._batch_weights = batch_weights[:, None].astype(np.float32)
        self._test_blocks = _in_blocks(self._design(self._test).astype(np.float32))

    def initial(self) -> Floats:
        return np.zeros(self.size, np.float32)

    def gradients(self, model: Floats, round_number: int, devices: range) -> Floats:
        self._check_request(model, devices)
        chosen = slice(devices.start, devices.stop)
        if self._shards.batch < self._shards.rows.shape[1]:
            features, targets = self._gather(self._shards.draw(round_number, devices))
        else:
            features, targets = self._held_features[chosen], self._held_targets[chosen]
        matrix = self._matrix(model)
        slopes = self._loss.slope(matrix @ features, targets)
        slopes *= self._batch_weights[chosen]
        gradients: Floats = slopes @ features.swapaxes(1, 2)
        penalty_slope = self._penalty.slope(matrix)
        penalty_slope[:, -1] = 0
        gradients += penalty_slope
        return gradients.reshape(len(devices), self.size)

    def evaluate(self, model: Floats) -> dict[str, float]:
        scores = (self._test_blocks @ self._matrix(model).T).reshape(-1, self._coding.outputs)
        quality = self._coding.quality(scores[: len(self._test)], self._test.targets)
        return {"loss": self._objective(model), **quality}

    def device_losses(self, model: Floats) -> Doubles:
        self._check_request(model)
        matrix = self._matrix(model)
        losses = self._loss.value(matrix @ self._held_features, self._held_targets)
        means: Doubles = (losses * self._row_weights).sum(axis=(1, 2), dtype=np.float64)
        return means + self._penalty.value(matrix[:, :-1])

    def tensors(self, model: Floats) -> dict[str, NDArray[Any]]:
        self._check_request(model)
        matrix = self._matrix(model)
        return {
            "weight": matrix[:, :-1].copy(),
            "bias": matrix[:, -1].copy(),
            "feature_mean": self._scaling.mean,
            "feature_scale": self._scaling.scale,
            **self._coding.tensors(),
        }

    def metadata(self) -> dict[str, str]:
        return self.train.names()

    def default_steps(self, update: Update) -> Steps:
        if update == "sign":
            return Steps(self._problem.sign_step, "inverse-sqrt", "tail")
        # Two digits, so that the rounding of a threaded BLAS cannot reach the results.
        size = float(f"{self._problem.step / self._curvature:.2g}")
        return Steps(size, self._problem.step_rule, "tail")

    def optimum(self) -> Floats:
        return self._optimum.copy()

    @cached_property
    def _optimum(self) -> Floats:
        from .optima import minimise  # scikit-learn and SciPy take a second to import

        targets = self._coding.encode(self.train.targets)
        matrix = minimise(self._loss, self._penalty, self._design(self.train), targets)
        return matrix.astype(np.float32).ravel()

    def _objective(self, model: Floats) -> float:
        if self._moments is None:
            return float((self.device_losses(model) * self._shards.shares).sum() / self.devices)
        self._check_request(model)
        joined = np.append(self._matrix(model), -1.0)
        misfit = float(np.einsum("ij,j", self._moments, joined) @ joined) / 2
        return max(misfit, 0.0) + self._penalty.value(joined[:-2])

    @cached_property
    def _moments(self) -> Doubles | None:
        """Of the features and the target, where they give the loss for less than the rows do."""
        if not isinstance(self._loss, Squared) or self.size > min(256, len(self.train) // 4):
            return None
        joined = np.column_stack([self._features, self._targets]).astype(np.float64)
        moments: Doubles = np.einsum("ri,rj->ij", joined, joined) / len(joined)
        return moments

    @cached_property
    def _curvature(self) -> float:
        """The squared loss's largest curvature, raised by the scatter of a round's few rows."""
        features, rows_a_round = self._features, self.devices * self._shards.batch
        scatter = np.einsum("ij,ij", features, features, dtype=np.float64) / rows_a_round
        largest = _largest_singular_value(features) ** 2
        return float((largest + scatter) / len(features) + self._penalty.l2)

    def _design(self, data: Dataset) -> Doubles:
        return np.column_stack([self._scaling(data.inputs), np.ones(len(data))])

    def _gather(self, rows: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """Features and targets of (devices, count) rows, with the rows on the last axis."""
        targets = np.ascontiguousarray(self._targets[rows].swapaxes(1, 2))
        return self._features[rows].swapaxes(1, 2), targets

    def _matrix(self, model: Floats) -> Floats:
        return model.astype(np.float32, copy=False).reshape(self._shape)


def _largest_singular_value(matrix: Floats) -> float:
    """The direct way takes the cube of the lesser side, and the iterative one a slow import."""
    if min(matrix.shape) <= 512:
        tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
        return math.sqrt(np.linalg.eigvalsh(tall.T @ tall)[-1])
    from scipy.sparse.linalg import svds

    start = np.random.default_rng(0).standard_normal(min(matrix.shape), np.float32)
    return float(svds(matrix, k=1, v0=start, return_singular_vectors=False)[0])


def _in_blocks(features: Floats, block_rows: int = 64) -> Floats:
    """The rows as a stack of small matrices, the last padded with zeros."""
    padded = np.pad(features, ((0, -len(features) % block_rows), (0, 0)))
    return padded.reshape(-1, block_rows, features.shape[1])
