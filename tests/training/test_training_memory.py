"""Memory stays bounded, and sizes past the limits are refused before they take any."""

import json

import pytest
from support.processes import output_of


def test_the_papers_round_streams_in_under_1_5_gb():
    peak_kb = output_of("""
        from support.estimates import updates
        from support.flowgraphs import streamed
        from support.processes import memory_kb

        assert streamed(updates(1, 50, 123_090), oversampling=4).shape == (1, 123_090)
        print(memory_kb("VmHWM"))
    """)
    assert int(peak_kb) / 1024 < 1500


@pytest.mark.parametrize(
    ("scheme", "engine"), [("csc-mv", "blocks"), ("sgma", "blocks"), ("csc-mv", "link")]
)
def test_memory_is_flat_over_the_rounds(scheme, engine):
    # GNU Radio keeps a buffer's tags until it wraps, which takes a few hundred of these rounds.
    growth_kb = output_of(f"""
        from gnuradio.aircomp.experiments.settings import Experiment
        from gnuradio.aircomp.experiments.train import Run
        from support.processes import memory_kb
        from support.tasks import Bowl

        resident_kb = []

        def report(metrics):
            if metrics["round"] in (1000, 3000):
                resident_kb.append(memory_kb("RssAnon"))

        experiment = Experiment(
            scheme="{scheme}", engine="{engine}", devices=2, rounds=3000, votes_per_symbol=27
        )
        Run(experiment, Bowl(experiment, size=200)).play(report=report)
        print(resident_kb[1] - resident_kb[0])
    """)
    assert int(growth_kb) < 500  # one leaked tag or update a round would exceed it


TOO_LARGE = {
    "devices": "Link(devices=10**6)",
    "devices of the MAC": "fading_mac(devices=10**9)",
    "fft_size": "Link(fft_size=2**24)",
    "oversampling": "Link(oversampling=10**6)",
    "burst_symbols": "Link(burst_symbols=10**8)",
    "padding": "Link(padding=10**9)",
    "threads": "Link(threads=10**6)",
    "delays_s": "Link(channel='custom', delays_s=[0, 100], powers_db=[0, 0])",
    "timing_jitter_s": "Link(timing_jitter_s=1)",
    "values": "Link(devices=1)(np.broadcast_to(np.float32(1), (1, 2**31)))",
    "subcarriers": "Link('sgma', devices=10**5, fft_size=8192, subcarriers=8192)",
    "doppler_hz": "Link(devices=1, doppler_hz=8e5, timing_jitter_s=8e-4)(np.ones((1, 512)))",
}


@pytest.fixture(scope="module")
def refusals():
    """What each call raises, in a process that may have 1 GB."""
    script = f"""
        import json
        import numpy as np
        from gnuradio.aircomp import Link, fading_mac

        def outcome(call):
            try:
                eval(call)
            except Exception as error:
                return f"{{type(error).__name__}}: {{error}}"

        print(json.dumps({{name: outcome(call) for name, call in {TOO_LARGE}.items()}}))
    """
    return json.loads(output_of(script, memory_cap_gb=1))


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_size_past_its_limit_is_refused_by_name(refusals, name):
    assert "ValidationError" in refusals[name] or refusals[name].startswith("ValueError")
    assert name.split()[0] in refusals[name]
