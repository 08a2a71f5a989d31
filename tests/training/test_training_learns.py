"""Real models learn through the simulated air."""

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.learning.tasks import make_task

DIGITS = {"task": "digits", "devices": 10, "rounds": 200}


@pytest.mark.parametrize("engine", ["link", "blocks"])
@pytest.mark.parametrize("scheme", ["csc-mv", "sgma"])
def test_digits_pass_93_percent(scheme, engine):
    history = aircomp.train(**DIGITS, scheme=scheme, engine=engine, snr_db=20)
    assert [metrics["round"] for metrics in history] == list(range(1, 201))
    assert history[-1]["accuracy"] > 0.93


@pytest.mark.parametrize("engine", ["link", "blocks"])
@pytest.mark.parametrize("scheme", ["csc-mv", "sgma"])
def test_nothing_is_learnt_at_a_hopeless_snr(scheme, engine):
    history = aircomp.train(**DIGITS | {"rounds": 50}, scheme=scheme, engine=engine, snr_db=-60)
    assert history[-1]["accuracy"] < 0.3


@pytest.mark.parametrize("scheme", ["csc-mv", "sgma", "ideal-mean"])
def test_both_engines_train_alike_without_shortcuts(scheme):
    fast, slow = (
        aircomp.train(rounds=5, scheme=scheme, engine=engine, shortcuts=False)
        for engine in ("link", "blocks")
    )
    assert fast[-1] == pytest.approx(slow[-1], rel=1e-4)


def test_sgma_approaches_the_lasso_optimum_on_the_songs(real_data):
    songs = {"task": "lasso", "data": real_data("year-prediction-msd-1176.csv"), "target": 1}
    task = make_task(aircomp.LearningSettings(**songs))
    start, best = (task.evaluate(model)["loss"] for model in (task.initial(), task.optimum()))
    history = aircomp.train(**songs, scheme="sgma", channel="flat", rounds=2000)
    early, last = ((history[i]["loss"] - best) / (start - best) for i in (99, -1))
    assert -1e-6 < last < min(0.02, early / 2)


def test_the_papers_network_learns_mnist_through_the_streaming_chain(real_data):
    pytest.importorskip("torch")
    settings = {"task": "mnist", "data": real_data("mnist"), "devices": 3, "samples": 600}
    last = aircomp.train(**settings, engine="blocks", rounds=12, evaluate_every=12)[-1]
    symbols = 123_090 // 2
    assert last["airtime_s"] == pytest.approx(
        12 * (80 * symbols + 32 * np.ceil(symbols / 256)) / 20e6
    )
    assert last["accuracy"] > 0.6


def test_softmax_learns_from_a_folder_of_images(real_data):
    history = aircomp.train(
        task="softmax",
        data=real_data("mnist"),
        samples=3000,
        rounds=30,
        evaluate_every=30,
        scheme="sgma",
    )
    assert history[-1]["accuracy"] > 0.85
