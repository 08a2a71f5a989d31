"""The rows of the table. A round of a new scheme, or with other settings, is one more line."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gnuradio import aircomp

from .case import Case, Side, Target, adds_under, faster, sooner, under


@dataclass(frozen=True)
class Sizes:
    devices: int = 50
    values: int = 123_090
    samples: int = 200_000_000
    rounds: int = 1000
    batch: int = 64


FULL = Sizes()
QUICK = Sizes(devices=4, values=1230, samples=400_000, rounds=5, batch=8)

NUMPY = Side("peers.numpy_rounds.symbols", label="NumPy", numpy2=True)
NUMPY_STREAM = Side("peers.numpy_rounds.stream", label="NumPy, whole stream", numpy2=True)
NUMPY_SGMA = Side("peers.numpy_rounds.sgma", label="NumPy, no waveform", numpy2=True)
SIONNA = Side("peers.sionna_round.frequency_domain", label="Sionna, no amplifier", numpy2=True)
# A peer's cost is linear in the votes, so it does a fifth of a round that has no target.
FIFTH = replace(NUMPY, scale=5)

# Settings that a peer has no use for.
_ONLY_OURS = {"scheme", "simd", "threads", "shortcuts"}


def all_cases(sizes: Sizes, mnist: str) -> list[Case]:
    cases = [*_rounds(sizes), *_blocks(sizes), *_learning(sizes, mnist), *_limits(sizes)]
    usable = (None, *aircomp.simd_targets())
    return [case for case in cases if case.ours.arguments.get("simd") in usable]


# fmt: off
def _rounds(sizes: Sizes) -> list[Case]:
    def row(name: str, work: str, peer: Side | None, *targets: Target, **settings: Any) -> Case:
        return _round(sizes, name, work, peer, *targets, **settings)

    def spread(most: float) -> list[float]:
        return [float(value) for value in np.linspace(-most, most, sizes.devices)]

    def wide(size: int, used: int) -> dict[str, int]:
        return {"fft_size": size, "subcarriers": used, "sweep": used * 8 // 9}

    return [
        row("paper", "Paper's round, `Link`", NUMPY, faster(200)),
        row("paper-stream", "The same", NUMPY_STREAM),
        row("paper-sionna", "The same", SIONNA, faster(20)),
        row("votes-4", "4 votes a symbol", NUMPY, faster(100), votes_per_symbol=4),
        row("offsets", "Carrier offsets to 2 kHz", NUMPY, faster(4), carrier_offset_hz=spread(2e3)),
        row("offsets-samples", "The same, sample by sample", NUMPY, faster(4), shortcuts=False,
            carrier_offset_hz=spread(2e3)),
        row("blocks", "Paper's round, block by block", NUMPY, faster(3), engine="chain"),
        row("blocks-stream", "The same", NUMPY_STREAM, engine="chain"),
        row("votes-1", "1 vote a symbol", FIFTH, votes_per_symbol=1),
        row("votes-8", "8 votes a symbol", FIFTH, votes_per_symbol=8),
        row("fft-96", "N = 96, M = 80", FIFTH, **wide(96, 80)),
        row("fft-256", "N = 256, M = 200", replace(NUMPY, scale=20), **wide(256, 200)),
        row("fft-1024", "N = 1024, M = 600", replace(NUMPY, scale=50), **wide(1024, 600)),
        row("odd-m", "Odd M = 55", FIFTH, subcarriers=55),
        row("prime-m", "Prime M = 53", FIFTH, subcarriers=53),
        row("prime-m-8", "Prime M = 53, 8 votes", FIFTH, subcarriers=53, votes_per_symbol=8),
        row("smoothness", "Smoothness 1.7", FIFTH, smoothness=1.7),
        row("smoothness-8", "Smoothness 1.7, 8 votes", FIFTH, smoothness=1.7, votes_per_symbol=8),
        row("timing", "Timing errors to 50 ns", FIFTH, timing_error_s=spread(50e-9)),
        row("timing-far", "Timing errors to 500 ns, past the prefix",
            replace(NUMPY_STREAM, scale=5), timing_error_s=spread(500e-9)),
        row("avx2", "Paper's round, our kernels on AVX2", NUMPY, simd="AVX2"),
        row("avx2-offsets", "Carrier offsets, our kernels on AVX2", NUMPY, simd="AVX2",
            carrier_offset_hz=spread(2e3)),
        row("sgma", "SGMA, paper's size", NUMPY_SGMA, scheme="sgma"),
        row("sgma-rapp", "SGMA, with an amplifier", None, scheme="sgma", backoff_db=6),
        row("obda", "OBDA, with an amplifier", None, scheme="obda", backoff_db=10.5),
        row("csc-fast", "`csc-fast`, all coordinates", None, scheme="csc-fast"),
        row("csc-mean", "`csc-mean`", None, scheme="csc-mean"),
        row("fsk-mv", "`fsk-mv`", None, scheme="fsk-mv"),
        row("ppm-mv", "`ppm-mv`", None, scheme="ppm-mv"),
        row("abstention", "Abstention", None, abstain_below=0.5),
        row("repetitions", "4 repetitions", None, repetitions=4),
        row("antennas", "4 antennas", None, antennas=4),
        Case("survey", f"Exact survey of {sizes.devices} sensors, 15 bins, by `csc-mean`",
             Side("ours.rounds.survey", {"devices": sizes.devices})),
        row("doppler", "300 Hz Doppler", None, doppler_hz=300),
    ]


def _blocks(sizes: Sizes) -> list[Case]:
    def row(name: str, work: str, function: str, peer: str, *targets: Target, share: int = 1,
            simd: str = "", **settings: Any) -> Case:
        given = {"samples": sizes.samples // share, **settings}
        ours = Side(f"ours.blocks.{function}", given | ({"simd": simd} if simd else {}))
        theirs = Side(f"peers.stock_blocks.{function}", given, peer)
        return Case(name, f"{work}, {given['samples'] / 1e6:g} MS", ours, theirs, targets)

    return [
        row("rapp", "Rapp PA", "rapp", "NumPy block", faster(8)),
        row("rapp-smoothness", "Rapp PA, smoothness 1.7", "rapp", "NumPy block", smoothness=1.7),
        row("rapp-avx2", "Rapp PA on AVX2", "rapp", "NumPy block", simd="AVX2"),
        row("mac", "Fading MAC, EPA with noise", "static_channel", "`channel_model`", faster(10),
            share=4),
        row("mac-flat", "Fading MAC, flat with noise", "static_channel", "`channel_model`",
            share=4, channel="flat"),
        row("mac-doppler", "Fading MAC, EPA with 300 Hz Doppler", "doppler_channel",
            "`selective_fading_model`", faster(100), share=50, doppler_hz=300),
        row("transmitter", "Mapper, shaper and modulator", "transmitter", "stock blocks",
            faster(2)),
        row("receiver", "Demodulator, shaper and detector", "receiver", "stock blocks", faster(2)),
    ]
# fmt: on


def _learning(sizes: Sizes, mnist: str) -> list[Case]:
    lasso = {"devices": 100, "features": 90, "rows": 50, "rounds": sizes.rounds}
    steps = {"step": 0.1, "l1": 0.01}

    def gradients(precision: str, factor: float) -> Case:
        given = {"devices": sizes.devices, "batch": sizes.batch, "data": mnist}
        return Case(
            f"gradients-{precision}",
            f"Network's gradients, batch {sizes.batch}, {precision}",
            Side("ours.learning.gradients", given | {"precision": precision}),
            Side("peers.torch_loop.gradients", given | {"precision": precision}, "PyTorch loop"),
            (faster(factor),),
        )

    return [
        Case(
            "lasso",
            "SGMA lasso round through `train`",
            Side("ours.learning.lasso", lasso | steps),
            Side("peers.numpy_lasso.device_loop", lasso | steps, "NumPy loop", numpy2=True),
            (faster(2), under(0.5e-3)),
        ),
        gradients("float32", 1.5),
        gradients("bfloat16", 2),
    ]


def _limits(sizes: Sizes) -> list[Case]:
    def link(**changes: Any) -> Side:
        return Side(
            "ours.rounds.link", {"devices": sizes.devices, "values": sizes.values} | changes
        )

    def cores(name: str, work: str, **settings: Any) -> Case:
        alone = replace(link(threads=1, **settings), label="one thread")
        return Case(name, f"{work}, all cores", link(**settings), alone, (sooner(1.5),))

    def linear(size: str) -> Case:
        larger = 10 * getattr(sizes, size)
        paper = replace(link(), label="paper's round", scale=10)
        targets = (faster(0.8), adds_under(64))
        return Case(f"linear-{size}", f"{larger:,} {size}", link(**{size: larger}), paper, targets)

    def live(name: str, oversampling: int, *targets: Target) -> Case:
        samples = sizes.samples // 10 * oversampling
        given = {"samples": samples, "real_time": True, "oversampling": oversampling}
        rate = 20 * oversampling
        work = f"Receiver, {samples / rate / 1e6:g} s at {rate} MS/s in real time"
        return Case(name, work, Side("ours.blocks.receiver", given), targets=targets)

    def finder(name: str, work: str, **settings: Any) -> Case:
        given = {"samples": sizes.samples // 10, **settings}
        work = f"Find Preamble, {given['samples'] / 1e6:g} MS of {work}"
        return Case(name, work, Side("ours.blocks.finder", given), targets=(under(0.5),))

    small = link(devices=5, values=100, calls=sizes.rounds)
    return [
        cores("cores", "Paper's round"),
        cores("cores-votes-8", "8 votes a symbol", votes_per_symbol=8),
        linear("devices"),
        linear("values"),
        Case("small", "`Link` call, 5 devices, 100 values", small, targets=(under(100e-6),)),
        Case("help", "`aircomp --help`", Side("ours.learning.command_help"), None, (under(0.3),)),
        live("live", 1, under(0.2)),
        live("live-oversampled", 4),
        finder("finder", "frames"),
        finder("finder-critical", "frames, not oversampled", oversampling=1),
        finder("finder-noise", "noise", snr_db=None),
    ]


def _round(
    sizes: Sizes,
    name: str,
    work: str,
    peer: Side | None,
    *targets: Target,
    engine: str = "link",
    **settings: Any,
) -> Case:
    """The paper's round, but for the settings."""
    given = {"devices": sizes.devices, "values": sizes.values, **settings}
    if peer:
        shared = {key: value for key, value in given.items() if key not in _ONLY_OURS}
        peer = replace(peer, arguments=shared | {"values": round(sizes.values / peer.scale)})
    return Case(name, work, Side(f"ours.rounds.{engine}", given), peer, targets)
