"""Single blocks, the transmitter and the receiver, each in a flowgraph of its own."""

import time
from typing import Any

import numpy as np
from gnuradio import aircomp, blocks

from ..inputs import NOISY_SNR_DB, signal, updates
from ..job import Array, Evidence, Job
from ..streams import Line, Source, output_of, response
from .draws import channel_taps, mapped_bins, mapper_of

_EXAMPLE_SYMBOLS = 64
_RECORDED_BURSTS = 16
# A tone of this length fades some hundreds of times, which settles its power and spread.
_TONE_SAMPLES = 50_000
_TONE_DOPPLER = 0.005


def rapp(samples: int, smoothness: float = 3.0) -> Job:
    def evidence() -> Evidence:
        return {"out": response(signal(), aircomp.rapp_pa(1.0, smoothness))}

    return Line(Source(signal(), samples), aircomp.rapp_pa(1.0, smoothness)).job(evidence=evidence)


def static_channel(samples: int, channel: str = "epa") -> Job:
    def mac(snr_db: float | None) -> Any:
        return aircomp.fading_mac(devices=1, channel=channel, fading="static", snr_db=snr_db)

    def evidence() -> Evidence:
        return {
            "noiseless": response(signal(), mac(None)),
            "noisy": response(signal(), mac(NOISY_SNR_DB)),
        }

    return Line(Source(signal(), samples), mac(20)).job(evidence=evidence)


def doppler_channel(samples: int, doppler_hz: float) -> Job:
    def mac(doppler_hz: float) -> Any:
        return aircomp.fading_mac(devices=1, doppler_hz=doppler_hz, snr_db=None)

    def evidence() -> Evidence:
        fast_hz = _TONE_DOPPLER * aircomp.Waveform().stream_rate
        tone = response(np.ones(_TONE_SAMPLES, np.complex64), mac(fast_hz))
        return {"doppler_hz": np.array(fast_hz), "tone": tone}

    return Line(Source(signal(), samples), mac(doppler_hz)).job(evidence=evidence)


def transmitter(samples: int) -> Job:
    waveform = aircomp.Waveform()
    values = _votes(samples // waveform.symbol_samples, waveform)
    overheads_s: list[float] = []

    def run() -> None:
        """A mapper uses its update up, so each run builds anew, which counts as overhead."""
        start_s = time.thread_time()
        line = Line(*_transmitter(values, waveform), items=_length(values, waveform))
        building_s = time.thread_time() - start_s
        line.run()
        overheads_s.append(building_s + line.overhead_s())

    return Job(run, overhead_s=overheads_s.pop, evidence=lambda: _example(waveform))


def receiver(samples: int, real_time: bool = False, **numerology: Any) -> Job:
    """Receives a recorded round over and over."""
    waveform = aircomp.Waveform(**numerology)
    recording, tags = _record(_votes(_RECORDED_BURSTS * waveform.burst_symbols, waveform), waveform)
    samples += -samples % len(recording)  # a round that is cut short would be a fault
    source = Source(recording, samples, tags, waveform.stream_rate if real_time else None)
    return Line(source, *_receiver(waveform)).job(evidence=lambda: _example(waveform))


def finder(samples: int, snr_db: float | None = 10, **numerology: Any) -> Job:
    """Searches frames that follow without a gap, or without `snr_db` noise alone."""
    link = aircomp.Link(devices=1, backoff_db=None, **numerology)
    waveform = link.waveform
    values = _votes(_RECORDED_BURSTS * waveform.burst_symbols, waveform)
    frames = link.transmit(values, preamble=True)
    spread = (waveform.fft_size * waveform.oversampling / waveform.subcarriers / 2) ** 0.5
    noise = np.random.default_rng(1).normal(0, spread, (len(frames), 2)) @ [1, 1j]
    stream = noise if snr_db is None else frames * 10 ** (snr_db / 20) + noise
    samples += -samples % len(stream)
    return Line(Source(stream.astype(np.complex64), samples), aircomp.find_preamble(waveform)).job()


def taps_of(channel: str) -> Array:
    """The filter that `static_channel` applies."""
    return np.asarray(channel_taps(aircomp.Waveform(), channel=channel)["taps"][0])


def _votes(symbols: int, waveform: Any) -> Array:
    return updates(1, symbols * waveform.votes_per_symbol)


def _length(values: Array, waveform: Any) -> int:
    symbols = values.size // waveform.votes_per_symbol
    bursts = -(-symbols // waveform.burst_symbols)
    return int(symbols * waveform.symbol_samples + 2 * bursts * waveform.padding_samples)


def _transmitter(values: Array, waveform: Any) -> list[Any]:
    mapper = mapper_of(values, waveform)
    return [mapper, aircomp.fdss_shaper(waveform), aircomp.ofdm_modulator(waveform)]


def _receiver(waveform: Any) -> list[Any]:
    return [
        aircomp.ofdm_demodulator(waveform),
        aircomp.fdss_shaper(waveform, "match"),
        aircomp.energy_detector_mv(waveform),
    ]


def _record(values: Array, waveform: Any) -> tuple[Array, list[Any]]:
    sink = output_of(*_transmitter(values, waveform), items=_length(values, waveform))
    return sink.kept(), sink.tags


def _example(waveform: Any) -> Evidence:
    """One burst's bins, its samples without the padding, and the energies received."""
    values = _votes(_EXAMPLE_SYMBOLS, waveform)
    recording, tags = _record(values, waveform)
    *front, detector = _receiver(waveform)
    line, store = Line(Source(recording, tags=tags), *front, detector), blocks.message_debug()
    line.flowgraph.msg_connect(detector, "energies", store, "store")
    line.run()
    return {
        "bins": mapped_bins(values, waveform)[0],
        "samples": recording[waveform.padding_samples : -waveform.padding_samples],
        "energies": aircomp.read_pdu(store.get_message(0))[1].reshape(-1, 2),
    }
