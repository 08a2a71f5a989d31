"""Stock blocks in or beside the chain: the right result, or the cause."""

import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, analog, blocks, channels, filter, gr, pdu
from scipy.signal import firwin
from support.estimates import updates
from support.flowgraphs import TIMEOUT_S, Loop, Probe, limit_chunks, run
from support.processes import output_of
from support.tasks import Bowl

SAMPLE = gr.sizeof_gr_complex
CLEAN = {"channel": "flat", "snr_db": 60, "burst_symbols": 4}
# The blocks that send samples.
PLACES = [
    *(("csc-mv", name) for name in ("ofdm_modulator", "power_control", "rapp_pa", "fading_mac")),
    *(("sgma", name) for name in ("ofdm_modulator", "fading_mac")),
]


def low_pass(taps):
    """Flat over the signal's band, which ends at 0.21 of the Nyquist frequency."""
    return firwin(taps, 0.45 if taps < 100 else 0.3, window=("kaiser", 7))


def resampler(up, down):
    return filter.rational_resampler_ccf(up, down, up * low_pass(121))


class Own(gr.sync_block):
    """A user's block that applies a function to each chunk."""

    def __init__(self, function):
        super().__init__("own", [np.complex64], [np.complex64])
        self._function = function

    def work(self, inputs, outputs):
        outputs[0][:] = self._function(inputs[0])
        return len(outputs[0])


class Noisy(gr.hier_block2):
    def __init__(self, amplitude):
        super().__init__("noisy", *[gr.io_signature(1, 1, SAMPLE)] * 2)
        add = blocks.add_cc()
        self.connect(self, add, self)
        self.connect(analog.noise_source_c(analog.GR_GAUSSIAN, amplitude, 1), (add, 1))


HARMLESS = {
    "copy": lambda: [blocks.copy(SAMPLE)],
    "throttle": lambda: [blocks.throttle(SAMPLE, 2e6)],
    "gains": lambda: [blocks.multiply_const_cc(-4j), blocks.multiply_const_cc(0.25j)],
    "rotators": lambda: [blocks.rotator_cc(0.3), blocks.rotator_cc(-0.3)],
    "one tap": lambda: [filter.fir_filter_ccf(1, [1])],
    "noise": lambda: [Noisy(1e-3)],
    "short FIR": lambda: [filter.fir_filter_ccf(1, [0, 0, 1])],
    "FIR": lambda: [filter.fir_filter_ccf(1, low_pass(129))],
    "long FIR": lambda: [filter.fir_filter_ccf(1, low_pass(1201))],
    "FFT filter": lambda: [filter.fft_filter_ccf(1, low_pass(129))],
    "IIR": lambda: [filter.iir_filter_ccd([0] * 2000 + [0.999], [1, -0.001], False)],
    "channel model": lambda: [channels.channel_model(1e-3)],
    "delay": lambda: [blocks.delay(SAMPLE, 100)],
    "resamplers": lambda: [resampler(2, 1), resampler(1, 2)],
    "vectors": lambda: [blocks.stream_to_vector(SAMPLE, 64), blocks.vector_to_stream(SAMPLE, 64)],
}

HARMFUL = {
    "decimator": (lambda: [blocks.keep_one_in_n(SAMPLE, 2)], "burst 0 of round 1.*keep_one_in_n"),
    "interpolator": (lambda: [resampler(2, 1)], "2 items come out of rational_resampler"),
    "skip": (lambda: [blocks.skiphead(SAMPLE, 20)], "tag was lost in skiphead"),
    "conjugate": (lambda: [blocks.conjugate_cc()], "conjugate.*mirrored"),
    "head": (lambda: [blocks.head(SAMPLE, 3000)], "ended"),
    "exception": (lambda: [Own(lambda samples: 1 / 0)], "own.*exception"),
}


def spliced(flowgraph, chain, after, stock):
    at = [block.name() for block in chain.blocks].index(after)
    flowgraph.disconnect(*chain.blocks[at : at + 2])
    flowgraph.connect(chain.blocks[at], *stock, chain.blocks[at + 1])
    flowgraph.stock = stock  # GNU Radio doesn't keep a Python block alive


def received(scheme, values, after=None, stock=(), **settings):
    """Each round's means, or energies."""
    ports = ("aggregate",) if scheme == "sgma" else ("aggregate", "energies")
    loop = Loop(values, ports, scheme=scheme, **CLEAN | settings)
    if stock:
        spliced(loop.flowgraph, loop.chain, after, stock)
    return loop.run().values(ports[-1])


def error(result, expected):
    return np.linalg.norm(result - expected) / np.linalg.norm(expected)


def sensing(scheme, rounds=3, size=300):
    flowgraph = gr.top_block()
    chain = aircomp.Chain(flowgraph, scheme, devices=2, **CLEAN)
    source = aircomp.sensors(updates(1, 2, size)[0], rounds_per_second=0, rounds=rounds)
    chain.close_loop(source, source)
    return flowgraph, chain, source


def places(name, count):
    """Some of them, which differ from block to block."""
    order = np.random.default_rng(list(name.encode())).permutation(len(PLACES) - 2)
    return [*(PLACES[at] for at in order[: count - 1]), PLACES[-1 - order[0] % 2]]


@pytest.mark.parametrize(
    ("name", "scheme", "after"), [(name, *at) for name in HARMLESS for at in places(name, 2)]
)
def test_a_block_that_only_delays_or_holds_back_changes_nothing(name, scheme, after):
    values = updates(3, 3, 21 if scheme == "csc-mv" else 500)
    result = received(scheme, values, after, HARMLESS[name]())
    assert error(result, received(scheme, values)) < 0.03


@pytest.mark.parametrize("name", ["short FIR", "long FIR", "channel model"])
@pytest.mark.parametrize("after", ["ofdm_modulator", "fading_mac"])
@pytest.mark.parametrize("size", [1, 54])
def test_the_delay_of_one_tone_or_of_equal_bursts_is_found(size, after, name):
    result = received("sgma", np.ones((2, 3, size)), after, HARMLESS[name](), channel="awgn")
    assert np.allclose(result, 1, atol=0.02)


@pytest.mark.parametrize("chunk", [61, 10**7])
@pytest.mark.parametrize("after", ["ofdm_modulator", "fading_mac"])
@pytest.mark.parametrize("delay", [63.5, 40.25, 39.8])
def test_a_part_of_a_sample_is_taken_out_too(delay, after, chunk):
    places = np.arange(128) - delay
    stock = [filter.fir_filter_ccf(1, np.sinc(places) * np.exp(-((places / 12) ** 2)))]
    limit_chunks(stock, chunk)
    values = updates(3, 3, 500)
    result = received("sgma", values, after, stock, channel="awgn")
    assert np.abs(result - values.mean(axis=1)).max() < 0.01


@pytest.mark.parametrize("size", [1, 300])
@pytest.mark.parametrize(
    ("stock", "complaint"),
    [
        (lambda: blocks.multiply_const_cc(np.exp(1j)), "0.54 times the true"),
        (lambda: blocks.multiply_const_cc(2), "2.00 times the true"),
        (lambda: blocks.rotator_cc(0.01), "times the true|chance"),
    ],
    ids=["phase", "gain", "rotator"],
)
def test_sensors_tell_of_a_block_that_spoils_their_mean(stock, complaint, size):
    flowgraph, source = gr.top_block(), aircomp.sensors(np.ones((2, size)), 0, rounds=30)
    chain = aircomp.Chain(flowgraph, "sgma", devices=2, channel="awgn", snr_db=60)
    chain.close_loop(source, source)
    spliced(flowgraph, chain, "fading_mac", [stock()])
    with pytest.warns(RuntimeWarning, match=complaint):
        run(flowgraph)
    assert source.quality.error > 0.4


@pytest.mark.parametrize("devices", [1, 5])
@pytest.mark.parametrize("scheme", ["sgma", "baa", "ecesa", "csc-mean", "csc-mv"])
def test_sensors_say_nothing_of_a_sound_link(scheme, devices):
    flowgraph, source = gr.top_block(), aircomp.sensors(np.ones((devices, 3)), 0, rounds=100)
    aircomp.Chain(flowgraph, scheme, devices=devices, channel="flat").close_loop(source, source)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run(flowgraph)
    assert not caught
    assert source.quality.error is not None


@pytest.mark.parametrize("after", ["csc_mapper", "fdss_shaper", "ofdm_demodulator"])
def test_symbols_may_be_delayed_or_held_back(after):
    values, size = updates(2, 3, 21), 54 * SAMPLE
    stock = [blocks.delay(size, 3), blocks.copy(size)]
    stock[1].set_output_multiple(7)
    assert np.array_equal(received("csc-mv", values, after, stock), received("csc-mv", values))


@pytest.mark.parametrize(
    ("name", "scheme", "after"), [(name, *at) for name in HARMFUL for at in places(name, 2)]
)
def test_a_block_that_spoils_the_bursts_is_named(name, scheme, after):
    stock, cause = HARMFUL[name]
    flowgraph, chain, _ = sensing(scheme)
    spliced(flowgraph, chain, after, stock())
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        run(flowgraph)


@pytest.mark.parametrize("size", [1, 20, 400])
def test_silence_does_not_make_up_for_a_decimator_on_a_single_burst(size):
    decimator = blocks.keep_one_in_n(SAMPLE, 2)
    with pytest.raises(aircomp.FlowgraphError, match="burst 0 of round 1 is cut short"):
        received("csc-mv", updates(1, 2, size), "fading_mac", [decimator], burst_symbols=256)


def test_a_block_that_drops_the_tags_is_named():
    flowgraph, chain, _ = sensing("sgma")
    spliced(flowgraph, chain, "fading_mac", [blocks.tag_gate(SAMPLE)])
    with pytest.raises(aircomp.FlowgraphError, match="burst 0 of round 1 went into tag_gate"):
        run(flowgraph)


def test_a_block_that_drops_the_messages_is_named():
    flowgraph, chain, source = sensing("csc-mv")
    sieve = pdu.pdu_filter(pmt.intern("round"), pmt.from_long(2), True)
    flowgraph.msg_disconnect(source, "update", chain.mapper, "update")
    flowgraph.msg_connect(source, "update", sieve, "pdus")
    flowgraph.msg_connect(sieve, "pdus", chain.mapper, "update")
    with pytest.raises(aircomp.FlowgraphError, match=r"can't end.*pdu_filter"):
        run(flowgraph)


def test_a_python_block_that_drops_a_message_is_named_once_no_thread_can_answer():
    output = output_of("""
        import threading, pmt
        from gnuradio import aircomp, gr

        class Sieve(gr.basic_block):
            def __init__(self):
                super().__init__("sieve", None, None)
                self.message_port_register_in(pmt.intern("in"))
                self.message_port_register_out(pmt.intern("out"))
                self.set_msg_handler(pmt.intern("in"), self.take)

            def take(self, pdu):
                if aircomp.read_pdu(pdu)[0]["round"] == 1:
                    threading.Timer(5, self.message_port_pub, [pmt.intern("out"), pdu]).start()

        flowgraph, sieve = gr.top_block(), Sieve()
        sensors, link = aircomp.sensors([1, 2], rounds=3), aircomp.link_block(devices=2)
        flowgraph.msg_connect(sensors, "update", sieve, "in")
        flowgraph.msg_connect(sieve, "out", link, "update")
        flowgraph.msg_connect(link, "aggregate", sensors, "aggregate")
        try:
            aircomp.run(flowgraph, timeout_s=40)
        except aircomp.FlowgraphError as error:
            print(sensors.progress(), error)
    """)
    assert output.startswith("1 of 3 rounds sensors: the round can't end")
    assert "sieve" in output


def test_a_flowgraphs_class_need_not_be_hashable():
    class Compared(gr.top_block):
        __hash__ = None

    plain, ours, sink = Compared(), Compared(), blocks.vector_sink_f()
    plain.connect(blocks.vector_source_f([1, 2]), sink)
    source = aircomp.sensors([1, 2], 0, rounds=3)
    aircomp.Chain(ours, devices=2).close_loop(source, source)
    run(plain)
    run(ours)
    assert sink.data() == [1, 2]
    assert source.quality.error == 0


def test_a_second_start_leaves_the_first_supervised():
    flowgraph, chain, _ = sensing("sgma")
    spliced(
        flowgraph, chain, "fading_mac", [blocks.throttle(SAMPLE, 1e5), *HARMLESS["FFT filter"]()]
    )
    flowgraph.start()
    with pytest.raises(RuntimeError, match="already running"):
        flowgraph.start()
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(flowgraph.wait).result(TIMEOUT_S)
        finally:
            flowgraph.stop()


@pytest.mark.parametrize("samples", [1000, 2 * 1408 + 768 + 1408])
def test_a_head_beside_the_chain_is_no_success(samples):
    flowgraph, chain, _ = sensing("sgma", rounds=1000)
    flowgraph.connect(chain.mac, blocks.head(SAMPLE, samples), blocks.null_sink(SAMPLE))
    with pytest.raises(aircomp.FlowgraphError, match=r"ended (after . of 1000 rounds|before)"):
        run(flowgraph)


@pytest.mark.parametrize(
    "impair",
    [
        lambda x, noise: x + 30 * noise,
        lambda x, noise: x + noise,
        lambda x, noise: np.exp(1j) * x,
        lambda x, noise: np.sign(x.real) + 1j * np.sign(x.imag),
        lambda x, noise: 0 * x,
    ],
    ids=["buried", "noisy", "turned", "one bit", "muted"],
)
@pytest.mark.parametrize(("scheme", "size"), [("csc-mv", 21), ("sgma", 1), ("sgma", 500)])
def test_an_impairment_is_not_taken_for_a_delay(scheme, size, impair):
    """A Power Control that does nothing shows where the bursts were cut out."""
    random = np.random.default_rng(size)
    own = Own(lambda x: impair(x, random.standard_normal(2 * len(x)).view(complex)))
    loop = Loop(updates(3, 2, size), scheme=scheme, **CLEAN)
    cutter = aircomp.power_control(backoff_db=None, scheme=None)
    spliced(loop.flowgraph, loop.chain, "fading_mac", [own, cutter])
    before, after = Probe(loop.flowgraph, own), Probe(loop.flowgraph, cutter)
    loop.run()
    expected = np.concatenate([burst.items for burst in before.stream().bursts()])
    assert np.array_equal(after.stream().items, expected)


@pytest.mark.parametrize("after", ["rapp_pa", "fading_mac"])
def test_a_delay_is_found_behind_a_carrier_offset(after):
    values, offset = updates(3, 1, 200), lambda: blocks.rotator_cc(1e-2)
    result = received("csc-mv", values, after, [*HARMLESS["FIR"](), offset()])
    assert error(result, received("csc-mv", values, after, [offset()])) < 0.03


def test_a_strong_burst_is_not_taken_for_the_weak_one_before_it():
    values = np.array([[[1e-3], [1], [1]]] * 2)
    result = received("sgma", values, "ofdm_modulator", [Noisy(0.05)], channel="awgn")
    assert np.allclose(result, 2 / 3, atol=0.02)


def test_a_slow_block_is_no_stall_and_gets_no_silence():
    pauses_s = [3.5]

    def dawdle(samples):
        time.sleep(pauses_s.pop() if pauses_s else 0)
        return samples

    flowgraph, chain, _ = sensing("sgma")
    spliced(flowgraph, chain, "fading_mac", [Own(dawdle)])
    probe = Probe(flowgraph, chain.mac)
    run(flowgraph)
    stream = probe.stream()
    assert len(stream.items) == sum(header["length"] for header in stream.headers) > 0


def test_a_second_receiver_does_not_notice_the_firsts_filter():
    values, store = updates(3, 3, 21), blocks.message_debug()
    loop = Loop(values, ("aggregate", "energies"), **CLEAN)
    spliced(loop.flowgraph, loop.chain, "fading_mac", HARMLESS["FFT filter"]())
    second = aircomp.ofdm_demodulator(), aircomp.fdss_shaper(mode="match")
    detector = aircomp.energy_detector_mv()
    loop.flowgraph.connect(loop.chain.mac, *second, detector)
    loop.flowgraph.msg_connect(detector, "energies", store, "store")
    loop.run()
    energies = aircomp.read_pdu(store.get_message(1))[1]
    assert np.array_equal(energies, received("csc-mv", values)[1])


@pytest.mark.parametrize("chunk", [61, 10**7])
@pytest.mark.parametrize("after", ["rapp_pa", "fading_mac"])
def test_a_delay_is_taken_out_exactly_in_any_chunks_and_with_antennas(after, chunk):
    values = updates(2, 3, 21)
    loop = Loop(values, ("aggregate", "energies"), antennas=2, **CLEAN)
    stock = [filter.fir_filter_ccf(1, [0] * 90 + [1])]
    limit_chunks(stock, chunk)
    spliced(loop.flowgraph, loop.chain, after, stock)
    energies = loop.run(chunk).values("energies")
    assert np.array_equal(energies, received("csc-mv", values, antennas=2))


def test_one_of_two_transmitters_may_have_a_filter():
    def model(stock):
        settings, flowgraph = aircomp.LearningSettings(devices=3, rounds=4), gr.top_block()
        task, chain = Bowl(settings, 200), aircomp.Chain(flowgraph, devices=3)
        server = aircomp.learner(settings, task=task)
        chain.close_loop(server, aircomp.edge_devices(settings, 0, 1, task))
        others, mapper = aircomp.edge_devices(settings, 1, 2, task), aircomp.csc_mapper()
        sender = mapper, aircomp.fdss_shaper(), aircomp.ofdm_modulator()
        flowgraph.connect(*sender, *stock, (chain.mac, 1))
        flowgraph.msg_connect(server, "model", others, "model")
        flowgraph.msg_connect(others, "update", mapper, "update")
        run(flowgraph)
        return server.training.server.model

    assert np.array_equal(model([filter.fft_filter_ccf(1, [0] * 90 + [1])]), model([]))
