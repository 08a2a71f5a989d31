"""The probes in flowgraphs."""

import gc
import math
import weakref

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp import analysis
from support.estimates import gaussian, updates
from support.flowgraphs import ANY_CHUNK, limit_chunks, run, source_of

LENGTH = 4096
PROBES = {
    aircomp.pmepr_probe: lambda samples: analysis.pmepr_db(analysis.without_silence(samples)),
    aircomp.cubic_metric_probe: lambda samples: analysis.cubic_metric_db(
        analysis.without_silence(samples)
    ),
    aircomp.aclr_probe: analysis.aclr_db,
    aircomp.backoff_probe: analysis.least_backoff_db,
    aircomp.spectrum_probe: lambda samples: analysis.spectrum(samples)[1],
}


@pytest.fixture(scope="module")
def chirps():
    """Two snapshots and a bit, with the silence between bursts."""
    link = aircomp.Link(devices=1, backoff_db=None, burst_symbols=10, threads=1)
    return np.trim_zeros(link.transmit(updates(1, 56)))


def probed(probe, samples, port=None, chunk=ANY_CHUNK):
    """Runs the samples into the probe, and returns the messages of a port."""
    flowgraph, store = gr.top_block(), blocks.message_debug()
    source = source_of(samples)
    flowgraph.connect(source, probe)
    if port:
        flowgraph.msg_connect(probe, port, store, "store")
    limit_chunks([source], chunk)
    run(flowgraph)
    return messages_of(store)


def messages_of(store):
    stored = [store.get_message(index) for index in range(store.num_messages())]
    # GNU Radio may end a receiver before it has taken the last messages from its queue.
    while (waiting := store.delete_head_nowait(pmt.intern("store"))) is not None:
        stored.append(waiting)
    return stored


@pytest.mark.parametrize("chunk", [77, ANY_CHUNK])
@pytest.mark.parametrize("make", PROBES)
def test_a_probe_gives_its_functions_result(make, chunk, chirps):
    probe = make(snapshot_samples=LENGTH, updates_per_second=0)
    assert np.isnan(probe.level()).all()
    probed(probe, np.r_[np.zeros(500), chirps], chunk=chunk)
    np.testing.assert_allclose(probe.level(), PROBES[make](chirps[LENGTH : 2 * LENGTH]), atol=1e-6)


@pytest.mark.parametrize("make", PROBES)
def test_a_stream_shorter_than_a_snapshot_is_measured_at_its_end(make, chirps):
    probe = make()
    probed(probe, chirps)
    np.testing.assert_allclose(probe.level(), PROBES[make](chirps), atol=1e-6)


@pytest.mark.parametrize("samples", [[], np.zeros(100_000), [1, 1j]], ids=["none", "zeros", "two"])
@pytest.mark.parametrize("make", [aircomp.aclr_probe, aircomp.spectrum_probe])
def test_nothing_to_measure_is_no_failure(make, samples):
    probe = make()
    probed(probe, samples)
    assert np.isnan(probe.level()).all()


def test_messages(chirps):
    snapshots = chirps[: 2 * LENGTH].reshape(2, -1)
    expected = [analysis.aclr_db(snapshot) for snapshot in snapshots]
    levels = probed(aircomp.aclr_probe(None, LENGTH, 0), chirps, "level")
    assert [pmt.to_python(level) for level in levels] == [("aclr_db", value) for value in expected]
    traces = probed(aircomp.aclr_probe(None, LENGTH, 0), chirps, "trace")
    np.testing.assert_allclose(aircomp.read_pdu(traces[-1])[1], expected, rtol=1e-6)
    first, _ = probed(aircomp.spectrum_probe(64, LENGTH, 0), chirps, "spectrum")
    spectrum_db = analysis.spectrum(snapshots[0], bins=64)[1]
    np.testing.assert_allclose(aircomp.read_pdu(first)[1], spectrum_db, rtol=1e-6)


def test_a_resting_probe_lets_the_stream_pass():
    probe = aircomp.pmepr_probe(100, updates_per_second=1e-6)
    samples = gaussian(50_000)
    assert len(probed(probe, samples, "level")) == 1
    assert probe.level() == pytest.approx(analysis.pmepr_db(samples[:100]), abs=1e-5)


def test_a_limit_that_no_backoff_meets_sends_nothing(chirps):
    probe = aircomp.backoff_probe(limit_db=-60, snapshot_samples=LENGTH)
    assert probed(probe, chirps, "level") == []
    assert probe.level() == math.inf


def test_probes_end_with_a_message_loop():
    flowgraph = gr.top_block()
    chain = aircomp.Chain(flowgraph, devices=3)
    sensors = aircomp.sensors(updates(3, 400), rounds_per_second=0, rounds=3)
    chain.close_loop(sensors, sensors)
    before, after = aircomp.backoff_probe(), aircomp.aclr_probe()
    flowgraph.connect(chain.blocks[2], before)
    flowgraph.connect(chain.blocks[4], after)
    run(flowgraph)
    assert 2.2 < before.level() < 3.3
    assert -25 < after.level() < -22


def test_a_sample_that_is_not_finite_ends_an_endless_flowgraph():
    flowgraph = gr.top_block()
    source = blocks.vector_source_c([1, math.nan], repeat=True)
    flowgraph.connect(source, aircomp.pmepr_probe())
    flowgraph.connect(source, blocks.null_sink(gr.sizeof_gr_complex))
    with pytest.raises(aircomp.FlowgraphError, match=r"^pmepr_probe: a sample is not finite$"):
        run(flowgraph)


def test_a_probe_that_python_has_dropped_still_works_and_is_freed(chirps):
    flowgraph, store = gr.top_block(), blocks.message_debug()
    probe = aircomp.pmepr_probe(100, 0)
    flowgraph.connect(source_of(chirps), probe)
    flowgraph.msg_connect(probe, "level", store, "store")
    alive = weakref.ref(probe)
    del probe
    gc.collect()
    assert alive() is None
    run(flowgraph)
    assert len(messages_of(store)) > 80


@pytest.mark.parametrize(
    ("make", "settings", "cause"),
    [
        (aircomp.pmepr_probe, {"snapshot_samples": 0}, "snapshot_samples"),
        (aircomp.pmepr_probe, {"snapshot_samples": 2**30}, "snapshot_samples"),
        (aircomp.pmepr_probe, {"updates_per_second": -1}, "updates_per_second"),
        (aircomp.aclr_probe, {"snapshot_samples": 20}, "76 or more"),
        (aircomp.backoff_probe, {"limit_db": 22}, "limit_db"),
        (aircomp.backoff_probe, {"smoothness": 0}, "smoothness"),
        (aircomp.spectrum_probe, {"bins": 1}, "bins"),
        (aircomp.spectrum_probe, {"bins": 2**16}, "65536 or more"),
    ],
)
def test_bad_settings_are_refused(make, settings, cause):
    with pytest.raises(ValueError, match=cause):
        make(**settings)
