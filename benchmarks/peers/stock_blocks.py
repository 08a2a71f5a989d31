"""Flowgraphs of GNU Radio's own blocks, and a NumPy block where it has none."""

from typing import Any

import numpy as np
from gnuradio import blocks, channels, digital, fft, gr

from ..inputs import EPA_DELAYS_S, EPA_POWERS, NOISY_SNR_DB, signal, updates
from ..job import Array, Evidence, Job, require_close
from ..ours.blocks import taps_of
from ..streams import Line, Source, output_of, response
from .amplifier import Amplifier
from .model import Round

_PAPER = Round()
_COMPLEX = gr.sizeof_gr_complex
_RESAMPLER_LEAD = 3  # channel_model's resampler drops these first samples
_SINUSOIDS = 8  # as selective_fading_model's manual advises


class _NumpyRapp(gr.sync_block):
    def __init__(self, smoothness: float) -> None:
        super().__init__("numpy_rapp", [np.complex64], [np.complex64])
        self._amplifier = Amplifier(smoothness)

    def work(self, inputs: list[Array], outputs: list[Array]) -> int:
        self._amplifier(inputs[0], outputs[0])
        return len(outputs[0])


def rapp(samples: int, smoothness: float = 3.0) -> Job:
    def check(ours: Evidence) -> None:
        require_close("samples", response(signal(), _NumpyRapp(smoothness)), ours["out"], 1e-5)

    return Line(Source(signal(), samples), _NumpyRapp(smoothness)).job(check=check)


def static_channel(samples: int, channel: str = "epa") -> Job:
    taps = taps_of(channel)

    def model(snr_db: float) -> Any:
        noise_voltage = np.sqrt(_PAPER.oversampling * 10 ** (-snr_db / 10))
        return channels.channel_model(noise_voltage, taps=list(taps))

    def check(ours: Evidence) -> None:
        theirs = response(np.pad(signal(), (_RESAMPLER_LEAD, 16)), model(np.inf))
        require_close("samples", theirs[: len(signal())], ours["noiseless"], 1e-4)
        noisy = response(signal(), model(NOISY_SNR_DB))
        require_close("noise power", noisy.var(), ours["noisy"].var(), 0.05)

    return Line(Source(signal(), samples), model(20)).job(check=check)


def doppler_channel(samples: int, doppler_hz: float) -> Job:
    """It has the fewest taps that reach the last path."""
    delays = EPA_DELAYS_S * _PAPER.stream_rate

    def model(doppler_hz: float) -> Any:
        return channels.selective_fading_model(
            _SINUSOIDS,
            doppler_hz / _PAPER.stream_rate,
            LOS=False,
            K=0,
            seed=1,
            delays=list(delays),
            mags=list(np.sqrt(EPA_POWERS)),
            ntaps=int(delays[-1]) + 2,
        )

    def check(ours: Evidence) -> None:
        """Two random processes can agree only in their statistics."""
        theirs = response(np.ones_like(ours["tone"]), model(float(ours["doppler_hz"])))
        require_close("mean gain", theirs.std(), ours["tone"].std(), 0.2)
        require_close("Doppler spread", _spread(theirs), _spread(ours["tone"]), 0.2)

    return Line(Source(signal(), samples), model(doppler_hz)).job(check=check)


def transmitter(samples: int) -> Job:
    """No stock block maps votes, so the source supplies mapped bins at no cost."""

    def check(ours: Evidence) -> None:
        flushed = np.pad(ours["bins"], ((0, 1), (0, 0)))
        theirs = response(flushed, *_transmitter())[: len(ours["samples"])]
        # The stock prefixer's raised cosine is sampled half a step from ours.
        flat = np.s_[:, _PAPER.ramp * _PAPER.oversampling :]
        theirs, wanted = (x.reshape(-1, _PAPER.period) for x in (theirs, ours["samples"]))
        require_close("symbols", theirs[flat], wanted[flat], 1e-5)
        require_close("symbols with their ramps", theirs, wanted, 0.02)

    votes = updates(1, 2048 * _PAPER.votes_per_symbol)
    bins = np.zeros((2048, _PAPER.subcarriers), np.complex64)
    bins[:, _PAPER.windows[:, 0]] = _PAPER.place(votes, np.ones(votes.shape, np.complex64))[0]
    return Line(Source(bins, samples // _PAPER.period), *_transmitter()).job(check=check)


def receiver(samples: int) -> Job:
    """It ends at the power of each bin: adding up the windows and voting cost it nothing."""

    def check(ours: Evidence) -> None:
        powers = output_of(Source(ours["samples"]), *_receiver()).kept(np.float32)
        energies = _PAPER.energies(powers.reshape(-1, _PAPER.subcarriers))
        require_close("energies", energies, ours["energies"], 1e-5)

    return Line(Source(signal(), samples), *_receiver()).job(check=check)


def _spread(tone: Array) -> float:
    """The root mean square frequency, in radians a sample."""
    return float(np.diff(tone[100:]).std() / tone.std())


def _transmitter() -> list[Any]:
    width, body = _PAPER.subcarriers, _PAPER.body
    unused = body - width
    return [
        fft.fft_vcc(width, True, [], True),
        blocks.multiply_const_vcc(list(_PAPER.shaping / width)),
        blocks.vector_to_stream(_COMPLEX, width),
        blocks.vector_insert_c([0j] * unused, body, unused // 2),
        blocks.stream_to_vector(_COMPLEX, body),
        fft.fft_vcc(body, False, [], True),
        digital.ofdm_cyclic_prefixer(body, _PAPER.period, _PAPER.ramp * _PAPER.oversampling + 1),
    ]


def _receiver() -> list[Any]:
    width, body = _PAPER.subcarriers, _PAPER.body
    return [
        blocks.keep_m_in_n(_COMPLEX, body, _PAPER.period, _PAPER.window_start),
        blocks.stream_to_vector(_COMPLEX, body),
        fft.fft_vcc(body, True, [], True),
        blocks.vector_to_stream(_COMPLEX, body),
        blocks.keep_m_in_n(_COMPLEX, width, body, (body - width) // 2),
        blocks.stream_to_vector(_COMPLEX, width),
        blocks.multiply_const_vcc(list(_PAPER.shaping.conj() * _PAPER.advance_slope / body)),
        fft.fft_vcc(width, False, [], False),  # a shift would only change the phases
        blocks.complex_to_mag_squared(width),
    ]
