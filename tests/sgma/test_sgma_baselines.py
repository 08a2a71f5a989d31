"""The analog schemes against direct float64 models of them, and against theory."""

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp.learning.tasks import make_task
from scipy import special

SUBCARRIERS = 54
THRESHOLD = 0.2
SYMBOL_S = 4e-6
ANALOG = ["sgma", "fdm", "baa", "ecesa", "airfl-mem"]
ON_AIR = [*ANALOG, "obda", "obda-scrambled"]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def noise_variance(snr_db):
    return SUBCARRIERS / 64 / (2 * 10 ** (snr_db / 10))


def stream(scheme, values, rounds, **settings):
    """Each round's aggregate through the blocks, its metadata, and the channels that it met."""
    flowgraph = gr.top_block()
    chain = aircomp.Chain(flowgraph, scheme, devices=len(values), **settings)
    sensors = aircomp.sensors(values, rounds_per_second=0, rounds=rounds)
    chain.close_loop(sensors, sensors)
    aggregates, csi = blocks.message_debug(), blocks.message_debug()
    flowgraph.msg_connect(chain.receiver, "aggregate", aggregates, "store")
    if chain.mac:
        flowgraph.msg_connect(chain.mac, "csi", csi, "store")
    aircomp.run(flowgraph, timeout_s=60)
    metadata, results = zip(
        *(aircomp.read_pdu(aggregates.get_message(k)) for k in range(rounds)), strict=True
    )
    channels = [
        np.reshape(pmt.c32vector_elements(pmt.cdr(csi.get_message(k))), (len(values), -1))
        for k in range(csi.num_messages())
    ]
    return np.array(results), metadata, channels


class Model:
    """A scheme without noise. `spent` is the last round's energy at a gain of 1, in values²."""

    def __init__(self, scheme):
        self.scheme = scheme
        self.memory = 0.0

    def __call__(self, values, channel):
        fresh, remembers = values, np.ndim(self.memory) > 0
        values = values.astype(np.float64) + self.memory
        signs = self.scheme.startswith("obda")
        gains = np.abs(channel[:, np.arange(values.shape[1]) // (1 + signs) % SUBCARRIERS])
        if self.scheme in ("sgma", "fdm"):
            self.spent = np.sum(values**2)
            return np.mean(gains * values, axis=0) / (np.sqrt(np.pi) / 2)
        sends = gains**2 >= THRESHOLD
        sent = sends * (np.sign(values) if signs else values)
        self.spent = np.sum((sent / gains) ** 2)
        if self.scheme == "airfl-mem":
            self.memory = values - sent
            return sent.mean(axis=0)
        if self.scheme == "ecesa":
            self.memory = ~sends * fresh
        silence = 1 - np.exp(-THRESHOLD)
        gain = (1 + remembers * silence) * (1 - silence ** len(values))
        return sent.sum(axis=0) / np.maximum(sends.sum(axis=0), 1) / gain


def assert_matches(scheme, aggregate, expected):
    if scheme.startswith("obda"):
        decided = expected != 0  # rounding settles a tie
        assert decided.any()
        np.testing.assert_array_equal(aggregate[decided], np.sign(expected[decided]))
    else:
        np.testing.assert_allclose(aggregate, expected, atol=2e-4)


@pytest.mark.parametrize("channel", ["flat", "epa"])
@pytest.mark.parametrize("scheme", ON_AIR)
def test_link_and_blocks_follow_the_model(scheme, channel):
    values = normal(3, 301)
    settings = {"channel": channel, "snr_db": None, "seed": 5, "burst_symbols": 2, "energy_gain": 2}
    streamed, metadata, channels = stream(scheme, values, 12, **settings)
    assert 0.05 < np.mean(np.abs(channels) ** 2 < THRESHOLD) < 0.5
    link, model = aircomp.Link(scheme, devices=3, **settings), Model(scheme)
    for aggregate, tags, responses in zip(streamed, metadata, channels, strict=True):
        expected = model(values, responses)
        assert_matches(scheme, aggregate, expected)
        assert_matches(scheme, link(values), expected)
        assert link.energy == pytest.approx(2 * model.spent / SUBCARRIERS * SYMBOL_S, rel=1e-4)
        assert tags["energy"] == pytest.approx(link.energy, rel=1e-4)
        assert tags["airtime_s"] == pytest.approx(link.airtime_s)


def test_schemes_meet_the_same_channels_under_one_seed():
    first, *others = (stream(scheme, normal(3, 5), 2, seed=3)[2] for scheme in ON_AIR)
    for channels in others:
        np.testing.assert_array_equal(channels, first)


@pytest.mark.parametrize("scheme", ["ideal-mean", "ideal-majority"])
def test_ideal_schemes_are_exact_and_free(scheme):
    values = normal(5, 200)
    values[:, 0] = 100, -1, -1, -1, 1
    exact = values.mean(axis=0, dtype=np.float64)
    if scheme == "ideal-majority":
        exact = np.where((values > 0).sum(axis=0) >= 3, 1, -1)
    link = aircomp.Link(scheme, devices=5, snr_db=-30)
    np.testing.assert_allclose(link(values), exact, rtol=1e-6)
    np.testing.assert_allclose(stream(scheme, values, 1, snr_db=-30)[0][0], exact, rtol=1e-6)
    assert link.airtime_s == link.energy == 0


@pytest.mark.parametrize("scheme", ON_AIR)
def test_every_scheme_puts_the_same_power_in_its_samples(scheme):
    values = normal(8, 20 * 2 * SUBCARRIERS) * np.arange(1, 9)[:, None]
    link = aircomp.Link(scheme, devices=8, channel="epa", seed=2)
    link(values)  # so that ECESA has something in its memory
    samples = np.concatenate([link.transmit(values, device) for device in range(8)])
    link(values)
    symbols = 20 if scheme.startswith("obda") else 40
    assert link.energy == pytest.approx(8 * symbols * SYMBOL_S)
    # The ramps lose a quarter of 2 samples in 80, and the prefix repeats a random part.
    sent = np.sum(np.abs(samples) ** 2) / link.waveform.stream_rate
    assert sent == pytest.approx(link.energy * (1 - 0.5 / 80), rel=0.015)


def test_fdm_takes_each_devices_airtime_and_noise():
    devices, count, snr_db, gain = 16, 20_000, 3, 0.5
    settings = {"devices": devices, "channel": "awgn", "snr_db": snr_db, "energy_gain": gain}
    shared, separate = aircomp.Link("sgma", **settings), aircomp.Link("fdm", **settings)
    values = normal(devices, count)
    for link, noises in (shared, 1), (separate, devices):
        error = link(values) - values.mean(axis=0)
        expected = noises * noise_variance(snr_db) / (devices**2 * gain)
        assert np.mean(error**2) == pytest.approx(expected, rel=4 * np.sqrt(2 / count))
    assert separate.airtime_s == pytest.approx(devices * shared.airtime_s)
    assert separate.energy == pytest.approx(shared.energy)


def test_fdm_noise_adds_up_in_the_blocks_too():
    count = 5000
    noise = stream("fdm", np.zeros((4, count)), 1, channel="awgn", snr_db=0, energy_gain=1)[0]
    assert np.mean(noise**2) == pytest.approx(noise_variance(0) / 4, rel=4 * np.sqrt(2 / count))


@pytest.mark.parametrize("threshold", [0.05, 0.2, 1.0])
def test_truncation_silences_and_costs_what_rayleigh_fading_predicts(threshold):
    devices, rounds = 50, 200
    link = aircomp.Link(
        "baa", devices=devices, channel="flat", snr_db=None, threshold=threshold, energy_gain=1
    )
    heard, powers = [], []
    for _ in range(rounds):
        heard.append(link(np.eye(devices)) > 1e-3)
        powers.append(link.energy * SUBCARRIERS / SYMBOL_S / devices)
    share = np.exp(-threshold)
    assert np.mean(heard) == pytest.approx(share, abs=4 * np.sqrt(share * (1 - share) / 1e4))
    error = np.std(powers) / np.sqrt(rounds)
    assert np.mean(powers) == pytest.approx(special.exp1(threshold), abs=4 * error)


def test_the_long_memory_delivers_in_the_end_what_baa_drops():
    values = normal(60, 1, 7)
    settings = {"devices": 1, "channel": "flat", "snr_db": None, "threshold": 1.0}
    baa = aircomp.Link("baa", **settings, unbiased=False)
    lasting = aircomp.Link("airfl-mem", **settings)
    truncated = np.array([baa(row) for row in values])
    delivered = np.cumsum([lasting(row) for row in values], axis=0)
    heard = truncated.any(axis=1)
    assert 10 < heard.sum() < 40
    np.testing.assert_allclose(truncated[heard], values[heard, 0], atol=1e-5)
    np.testing.assert_allclose(delivered[heard], values[:, 0].cumsum(axis=0)[heard], atol=1e-4)


def test_ecesa_as_published_overstates_a_steady_mean_by_the_share_of_silent_devices():
    link = aircomp.Link("ecesa", devices=100, channel="flat", snr_db=None, unbiased=False)
    means = [link(np.ones((100, 1)))[0] for _ in range(520)][20:]
    assert np.mean(means) == pytest.approx(
        2 - np.exp(-THRESHOLD), abs=4 * np.std(means) / np.sqrt(500)
    )


@pytest.mark.parametrize("scheme", ["obda", "obda-scrambled"])
def test_obda_errs_as_qpsk_does(scheme):
    values = normal(1, 1000 * SUBCARRIERS)
    votes = aircomp.Link(scheme, devices=1, channel="awgn", snr_db=2)(values)
    expected = special.ndtr(-np.sqrt(0.5 / noise_variance(2)))
    errors = np.mean(votes != np.sign(values[0]))
    assert errors == pytest.approx(expected, abs=4 * np.sqrt(expected / values.size))


def test_scrambling_removes_the_peak_of_equal_signs():
    def peak_power(scheme):
        link = aircomp.Link(scheme, devices=1, channel="awgn")
        return np.max(np.abs(link.transmit(np.ones((1, 20 * SUBCARRIERS)))) ** 2)

    assert peak_power("obda") == pytest.approx(SUBCARRIERS, rel=1e-3)
    assert peak_power("obda-scrambled") < 12


@pytest.mark.parametrize("engine", ["link", "blocks"])
@pytest.mark.parametrize("huber", [0.0, 0.05])
@pytest.mark.parametrize("scheme", ANALOG)
def test_training_follows_the_model(scheme, huber, engine):
    rounds, step, l1 = 15, 0.05, 0.1
    air = {"channel": "flat", "snr_db": None, "seed": 4}
    learning = {"task": "lasso", "devices": 4, "l1": l1, "step": step, "averaging": "none"}
    history = aircomp.train(
        scheme=scheme, engine=engine, rounds=rounds, huber=huber, **air, **learning
    )

    # The task gives the squared error's part, and the penalty is worked out here.
    task = make_task(aircomp.LearningSettings(**learning | {"l1": 0, "seed": 4}))
    channels = stream("sgma", normal(4, 1), rounds, **air)[2]
    model, weights, penalised = Model(scheme), np.zeros(task.size), np.arange(task.size) < 10
    for number, responses in enumerate(channels, 1):
        slope = np.clip(weights / huber, -1, 1) if huber else np.sign(weights)
        gradients = task.gradients(weights, number, range(4)) + l1 * slope * penalised
        weights = weights - step * model(gradients, responses)
    sizes = special.huber(huber, weights) / huber if huber else np.abs(weights)
    expected = task.evaluate(weights)["loss"] + l1 * sizes[penalised].sum()
    assert history[-1]["loss"] == pytest.approx(expected, rel=1e-4)
    assert history[-1]["energy"] == pytest.approx(rounds * 4 * SYMBOL_S)


@pytest.mark.parametrize("scheme", ["obda", "obda-scrambled", "ideal-majority", "ideal-mean"])
def test_the_other_baselines_learn_the_digits(scheme):
    assert aircomp.train(scheme=scheme, rounds=60, evaluate_every=60)[-1]["accuracy"] > 0.9
