"""Over a perfect channel, a NeuralTask trains as a plain PyTorch loop does."""

import copy
import random

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.learning.dataset import Dataset
from gnuradio.aircomp.learning.runs import plot
from safetensors.numpy import load_file

torch = pytest.importorskip("torch")
from gnuradio.aircomp.learning.neural import precision  # noqa: E402

nn = torch.nn
INPUTS = np.random.default_rng(0).normal(1, 2, (30, 4, 6)).astype(np.float32)
LABELS = np.arange(30) % 3
OWNERS = np.repeat([0, 1, 2], [24, 5, 1])
PERFECT = {"scheme": "ideal-mean", "devices": 3, "step": 0.1, "rounds": 6, "threads": 1}


@pytest.fixture(autouse=True)
def without_plots(monkeypatch):
    monkeypatch.setattr(plot, "plot_training", lambda *_: None)


class Wrapped(nn.Module):
    def __init__(self, layer, call):
        super().__init__()
        self.layer, self.call = layer, call

    def forward(self, inputs):
        return self.call(self.layer, inputs)


class WarmUp(nn.Module):
    """Its counter decides its output, and its table gets a shape only when it is first used."""

    def __init__(self):
        super().__init__()
        self.register_buffer("count", torch.tensor(0))
        self.register_buffer("table", None)

    def forward(self, inputs):
        if self.table is None:
            self.table = torch.linspace(0, 1, inputs.shape[-1])
        if self.training:
            self.count = self.count + 1
        return inputs * self.count / 5 + self.table


def tied():
    first, second = nn.Linear(6, 6), nn.Linear(6, 6)
    second.weight = first.weight
    return nn.Sequential(first, nn.Tanh(), second)


LAYERS = {
    "spectral norm": lambda: nn.utils.parametrizations.spectral_norm(nn.Linear(6, 6)),
    "older spectral norm": lambda: nn.utils.spectral_norm(nn.Linear(6, 6)),
    "weight norm": lambda: nn.utils.parametrizations.weight_norm(nn.Linear(6, 6)),
    "older weight norm": lambda: nn.utils.weight_norm(nn.Linear(6, 6)),
    "orthogonal": lambda: nn.utils.parametrizations.orthogonal(nn.Linear(6, 6)),
    "instance norm": lambda: nn.InstanceNorm1d(4, affine=True, track_running_stats=True),
    "layer and group norm": lambda: nn.Sequential(nn.LayerNorm(6), nn.GroupNorm(2, 4)),
    "convolution": lambda: nn.Sequential(nn.Conv1d(4, 4, 3, padding=1), nn.PReLU()),
    "lstm": lambda: Wrapped(nn.LSTM(6, 6, batch_first=True), lambda layer, x: layer(x)[0]),
    "attention": lambda: nn.TransformerEncoderLayer(6, 2, 8, dropout=0, batch_first=True),
    "embedding": lambda: Wrapped(nn.Embedding(2, 1), lambda layer, x: layer((x > 1).long())),
    "tied": tied,
    "frozen": lambda: nn.Linear(6, 6).requires_grad_(False),
    "counter": WarmUp,
}


def network(name):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return nn.Sequential(LAYERS[name](), nn.Flatten(), nn.Linear(24, 3))


def on_unequal_devices(module, loss=nn.functional.cross_entropy):
    data = Dataset(INPUTS, LABELS, ("a", "b", "c"), owners=OWNERS, owner_names=("x", "y", "z"))
    return lambda settings: aircomp.NeuralTask(module, loss, data, settings, test=data)


def descend(module, steps, step, rows=slice(None)):
    optimiser = torch.optim.SGD(module.parameters(), step)
    for _ in range(steps):
        optimiser.zero_grad()
        outputs = module(torch.tensor(INPUTS[rows]))
        nn.functional.cross_entropy(outputs, torch.tensor(LABELS[rows])).backward()
        optimiser.step()
    return module


def assert_saved(folder, expected):
    saved = load_file(folder / "model.safetensors")
    assert saved.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(saved[name], values, atol=2e-5, err_msg=name)


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize("name", LAYERS)
def test_the_saved_model_and_its_loss_are_pytorchs(name, tmp_path):
    history = aircomp.train(tmp_path, on_unequal_devices(network(name)), **PERFECT)
    plain = descend(network(name), 6, 0.1).eval()
    assert_saved(tmp_path, plain.state_dict())
    loss = nn.functional.cross_entropy(plain(torch.tensor(INPUTS)), torch.tensor(LABELS))
    assert history[-1]["loss"] == pytest.approx(loss.item(), rel=1e-4)


def test_local_steps_equal_federated_averaging(tmp_path):
    plain, steps = network("tied"), {"local_steps": 4, "local_step": 0.025}
    aircomp.train(tmp_path, on_unequal_devices(plain), **PERFECT, **steps)
    for _ in range(6):
        ends = [descend(copy.deepcopy(plain), 4, 0.025, device == OWNERS) for device in range(3)]
        plain.load_state_dict(
            {
                name: sum(ends[owner].state_dict()[name] for owner in OWNERS) / len(OWNERS)
                for name in plain.state_dict()
            }
        )
    assert_saved(tmp_path, plain.state_dict())


class Augmented(torch.utils.data.Dataset):
    def __init__(self, draw):
        self.draw = draw

    def __len__(self):
        return len(LABELS)

    def __getitem__(self, index):
        return INPUTS[index] + np.float32(self.draw()), LABELS[index]


def augmented(data):
    module = network("spectral norm")
    return lambda settings: aircomp.NeuralTask(module, nn.CrossEntropyLoss(), data, settings)


GLOBAL_DRAWS = [lambda: torch.rand(()).item(), np.random.random, random.random]


@pytest.mark.parametrize("draw", [*GLOBAL_DRAWS, np.random.default_rng(0).random])
def test_augmentation_is_drawn_anew_each_round(draw):
    task = augmented(Augmented(draw))(aircomp.LearningSettings(devices=3))
    first, second = (task.gradients(task.initial(), number, range(3)) for number in (1, 2))
    assert (first != second).any(axis=1).all()


def test_rows_that_are_read_anew_are_the_devices_own():
    settings = aircomp.LearningSettings(devices=3, samples=20, batch=4)
    anew, once = (
        augmented(data)(settings)
        for data in (Augmented(lambda: 0 * random.random()), (INPUTS, LABELS))
    )
    np.testing.assert_array_equal(*(t.gradients(t.initial(), 3, range(3)) for t in (anew, once)))


@pytest.mark.parametrize("engine", ["link", "blocks"])
def test_a_run_with_augmentation_and_buffers_resumes_exactly(engine, tmp_path):
    make = augmented(Augmented(lambda: sum(draw() for draw in GLOBAL_DRAWS)))
    given = PERFECT | {"engine": engine, "local_steps": 2}
    aircomp.train(tmp_path / "whole", make, **given)
    for rounds in 3, 6:
        aircomp.train(tmp_path / "grown", make, True, **given | {"rounds": rounds})
    whole, grown = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "grown"))
    np.testing.assert_equal(grown, whole)


@pytest.mark.parametrize(("test_rows", "batch"), [(65, None), (1, 1)])
@pytest.mark.parametrize("outputs", [1, 3])
def test_a_module_may_end_in_squeeze(outputs, test_rows, batch):
    inputs = np.resize(INPUTS, (65, 24))
    targets, loss = (inputs[:, 0], nn.MSELoss())
    if outputs > 1:
        targets, loss = np.arange(65) % 3, nn.CrossEntropyLoss()

    def ending_in(call):
        def make(settings):
            module, test = Wrapped(nn.Linear(24, outputs), call), slice(test_rows)
            held_out = inputs[test], targets[test]
            return aircomp.NeuralTask(module, loss, (inputs, targets), settings, held_out)

        return aircomp.train(task=make, **PERFECT | {"step": 0.001, "batch": batch})[-1]

    assert ending_in(lambda f, x: f(x).squeeze()) == ending_in(lambda f, x: f(x).squeeze(1))


def test_a_loss_that_would_compare_every_row_with_every_other_is_refused():
    data, settings = (INPUTS[:, 0], INPUTS[:, 0, 0]), aircomp.LearningSettings()
    with pytest.raises(ValueError, match="target size"):
        aircomp.NeuralTask(nn.Linear(6, 1), nn.MSELoss(), data, settings)


def test_a_processor_without_bfloat16_computes_in_float32(monkeypatch):
    monkeypatch.setattr(precision, "_processor_features", lambda: ["avx2", "avx512f"])
    make = on_unequal_devices(network("tied"))
    assert aircomp.train(task=make, precision="bfloat16", **PERFECT) == aircomp.train(
        task=make, **PERFECT
    )


@pytest.mark.parametrize(
    "loss",
    [
        nn.CrossEntropyLoss(torch.tensor([1, 5, 0.2])),
        nn.CrossEntropyLoss(torch.tensor([1, 5, 0.2]), label_smoothing=0.1),
        nn.CrossEntropyLoss(ignore_index=1),
        nn.NLLLoss(torch.tensor([0, 2.0, 1])),
    ],
    ids=["weights", "smoothed", "ignored", "zero weight"],
)
def test_class_weights_hold_where_each_device_has_one_class(loss):
    torch.manual_seed(0)
    module = nn.Sequential(nn.Flatten(), nn.Linear(24, 3), nn.LogSoftmax(1))
    rows = Dataset(INPUTS, LABELS, ("0", "1", "2"), owners=LABELS, owner_names=("a", "b", "c"))
    task = aircomp.NeuralTask(module, loss, rows, aircomp.LearningSettings(devices=3), test=rows)
    pooled = loss(module(torch.tensor(INPUTS)), torch.tensor(LABELS))
    expected = torch.cat(
        [part.ravel() for part in torch.autograd.grad(pooled, module.parameters())]
    )
    found = task.gradients(task.initial(), 1, range(3)).mean(axis=0)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert task.evaluate(task.initial())["loss"] == pytest.approx(pooled.item(), rel=1e-5)
