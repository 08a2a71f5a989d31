"""Tasks from the user's own file or function, by each way in."""

import csv
import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio import aircomp, gr
from gnuradio.aircomp.learning.tasks import make_task
from safetensors.numpy import load_file
from support.processes import AIRCOMP, output_of, run_program

EXAMPLES = Path(__file__).parents[2] / "examples"
MEAN = """
from pathlib import Path
import numpy as np
from gnuradio import aircomp

Path(__file__).with_name("ran").touch()

def Make(settings):
    return aircomp.GradientTask(lambda model, device: model - device, np.zeros((2, 3)), settings)
"""


@pytest.fixture
def mean_task(tmp_path):
    """Its optimum is the mean of the devices' numbers, and it has no loss to report."""
    (tmp_path / "My Tasks").mkdir()
    (tmp_path / "My Tasks" / "Mean.py").write_text(MEAN)
    return "My Tasks/Mean.py:Make"


def test_the_gradient_example_finds_the_transmitter(tmp_path):
    process = run_program(sys.executable, EXAMPLES / "own_gradient.py")
    assert float(process.stdout.split()[-3]) < 1e-6, process.stderr
    aircomp.train(tmp_path, f"{EXAMPLES}/own_gradient.py:make_task", scheme="sgma", step=2)
    found = load_file(tmp_path / "model.safetensors")["model"]
    np.testing.assert_allclose(found, [3, -2], atol=1e-3)


def test_the_network_example_learns():
    pytest.importorskip("torch")
    process = run_program(sys.executable, EXAMPLES / "own_network.py")
    assert process.returncode == 0, process.stderr
    assert float(process.stdout.split()[-1].rstrip("%")) > 90


def test_the_command_line_takes_a_file_and_function(mean_task, tmp_path):
    flags = ["--task", mean_task, "--scheme", "ideal-mean", "--step", 1, "--rounds", 3]
    process = run_program(AIRCOMP, "train", *flags, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    (folder,) = (tmp_path / "runs").iterdir()
    assert folder.name.startswith("Mean-ideal-mean")
    np.testing.assert_allclose(load_file(folder / "model.safetensors")["model"], [[4.5] * 3] * 2)
    with (folder / "metrics.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 3


def test_an_experiment_file_alone_runs_no_code(mean_task, tmp_path):
    (tmp_path / "run.yaml").write_text(f"Task: ' {mean_task}'\nrounds: 2\n")
    refused = run_program(AIRCOMP, "train", "run.yaml", cwd=tmp_path)
    assert refused.returncode != 0
    assert "--task" in refused.stderr
    assert not (tmp_path / "My Tasks" / "ran").exists()
    assert (
        run_program(AIRCOMP, "train", "run.yaml", "--task", mean_task, cwd=tmp_path).returncode == 0
    )
    assert (tmp_path / "My Tasks" / "ran").exists()


def test_the_blocks_take_a_file_and_function(mean_task, tmp_path):
    chosen = {"task": f"{tmp_path}/{mean_task}", "devices": 4, "update": "subgradient"}
    settings = aircomp.LearningSettings(rounds=20, step=1, **chosen)
    assert not (tmp_path / "My Tasks" / "ran").exists()  # Companion builds these as one types
    flowgraph = gr.top_block()
    learner = aircomp.learner(settings, save_under=tmp_path / "runs")
    chain = aircomp.Chain(flowgraph, "sgma", devices=4, channel="awgn", snr_db=None)
    chain.close_loop(learner, aircomp.edge_devices(settings))
    aircomp.run(flowgraph, timeout_s=60)
    (folder,) = (tmp_path / "runs").iterdir()
    np.testing.assert_allclose(load_file(folder / "model.safetensors")["model"], 1.5, rtol=1e-4)


def test_a_task_file_imports_its_neighbours(tmp_path):
    (tmp_path / "neighbouring_mean.py").write_text(MEAN)
    (tmp_path / "task.py").write_text("from neighbouring_mean import Make as make")
    assert make_task(aircomp.LearningSettings(task=f"{tmp_path}/task.py:make")).size == 6


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "there is no file .*task.py"),
        ("other = 1", "task.py: it has no function make"),
        ("def make(settings):\n    return 1 / 0", "task.py, line 2: ZeroDivisionError"),
        ("import numpy\nimport no_such_module", "task.py, line 2: ModuleNotFoundError"),
        ("def make(:", "SyntaxError.*line 1"),
        ("def make(settings): pass", "must return a task, .* not NoneType"),
        (MEAN + "make = lambda _: Make(aircomp.LearningSettings(devices=2))", "has 2 devices"),
    ],
)
def test_a_faulty_task_file_is_explained(tmp_path, source, cause):
    if source:
        (tmp_path / "task.py").write_text(source)
    with pytest.raises(ValueError, match=cause):
        aircomp.train(task=f"{tmp_path}/task.py:make")


@pytest.mark.parametrize(
    ("gradient", "cause"),
    [
        (1.0, r"round 1: the gradient of device 0 has shape \(\), not \(2,\)"),
        (None, "real numbers, not None"),
        ([1j, 0], "real numbers, not complex"),
        ([0, np.nan], "device 0 .*NaN"),
    ],
)
def test_a_faulty_gradient_is_named(gradient, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.train(task=lambda given: aircomp.GradientTask(lambda *_: gradient, [0, 0], given))


def test_a_model_in_large_units_is_not_held_back(tmp_path):
    def make(given):
        return aircomp.GradientTask(lambda model, _: model - 2.4e9, [0.0], given)

    aircomp.train(tmp_path, make, scheme="ideal-mean", step=1, rounds=2)
    assert load_file(tmp_path / "model.safetensors")["model"] == pytest.approx(2.4e9)


def test_a_function_that_imports_torch_itself_follows_the_seed():
    pytest.importorskip("torch")
    output = output_of("""
        from gnuradio import aircomp

        def make(given):
            from torch import nn
            data = [[0.0], [1.0]] * 20, [0, 1] * 20
            return aircomp.NeuralTask(nn.Linear(1, 2), nn.CrossEntropyLoss(), data, given)

        print(aircomp.train(task=make, rounds=1) == aircomp.train(task=make, rounds=1))
    """)
    assert output.strip() == "True"
