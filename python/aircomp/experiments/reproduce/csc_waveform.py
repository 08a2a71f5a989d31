"""Figs. 1 to 6 of Hoque, Adeli and Şahin (arXiv 2206.10784), and vote errors beside theory."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, SupportsFloat

import numpy as np
from matplotlib.axes import Axes
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ... import _native, analysis
from ...analysis.samples import Samples
from ...learning.arrays import Doubles, Floats
from ...learning.server import Server
from ...learning.settings import LearningSettings
from ...learning.tasks import make_task
from ...schemes.cell import place_devices
from ...schemes.link import Link
from ..statistics import mean_interval
from .report import Report

_LIMIT_DB = -22.0
_PARAMETERS, _DEVICES, _CELL_RADIUS_M = 123_090, 50, 50.0
_SYMBOLS_PER_ROUND = 60  # short rounds, so that channel inversion meets many channels
_SPECTRUM_BACKOFFS_DB = (10.5, 3.3)
_SPLITS = ((1, 0), (7, 3), (30, 20))
_SNRS_DB = np.arange(-25, 21, 5)
_VOTES_PER_ROUND = 32
# The paper's whole channel: all signals are held to it, also one on fewer subcarriers.
_BAND = analysis.band_of(_native.Waveform())


@dataclass(frozen=True)
class _Signal:
    """One way to send votes. Twins with and without channel inversion share a `family`."""

    family: str
    colour: str
    settings: Mapping[str, Any]
    gradients: bool = True
    inverts: bool = False
    paper: Mapping[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.family}, inverting" if self.inverts else self.family

    @property
    def style(self) -> dict[str, Any]:
        label = None if self.inverts else self.family
        return {
            "color": self.colour,
            "linestyle": "--" if self.inverts else "-",
            "linewidth": 1.5 if self.gradients else 3.5,  # or scrambled OBDA would hide it
            "label": label,
        }

    def link(self) -> Link:
        channel = "epa" if self.inverts else "awgn"
        return Link(**self.settings, channel=channel, devices=1, backoff_db=None, threads=1)


def _chirps(votes: int, colour: str, **paper: float) -> _Signal:
    name = f"CSC-MV, {votes} vote" + "s" * (votes > 1)
    return _Signal(name, colour, {"votes_per_symbol": votes}, paper=paper)


def _obda(name: str, colour: str, gradients: bool = True, **settings: Any) -> list[_Signal]:
    # The paper gives neither its ramp nor its signs, so its values stand beside each plain OBDA.
    paper = _PAPERS_OBDA if settings["scheme"] == "obda" else {}
    return [_Signal(name, colour, settings, gradients, inverts, paper) for inverts in (False, True)]


_PAPERS_OBDA = {"floor": -23, "backoff": 10.5, "range": 30.72, "near": 20}
# The paper prints the ranges and near devices of 2 and 4 votes swapped; these are as printed.
_CHIRPS = [
    _chirps(1, "#56b4e9", pmepr=2, floor=-28.22),
    _chirps(2, "#0072b2", pmepr=3, floor=-28.22, backoff=3.3, range=43.55, near=37, symbols=61545),
    _chirps(4, "#009e73", pmepr=6, floor=-28.22, backoff=4.4, range=46.42, near=42, symbols=30773),
]
_OBDA = _obda("OBDA, gradients", "#d55e00", scheme="obda")
_SIGNALS = [
    *_CHIRPS,
    *_OBDA,
    *_obda("OBDA, gradients, ramp of 4", "#882255", scheme="obda", ramp=4),
    *_obda("OBDA, random signs", "#e69f00", gradients=False, scheme="obda"),
    *_obda("scrambled OBDA", "#cc79a7", scheme="obda-scrambled"),
    *_obda("scrambled OBDA, 48 subcarriers", "#444444", scheme="obda-scrambled", subcarriers=48),
]
_HEADLINE = [*_CHIRPS[1:], _OBDA[0]]
"""The three that the paper gives a back-off for."""


@dataclass(frozen=True)
class _Measured:
    signal: _Signal
    pmeprs_db: Doubles
    cubic_metrics_db: Doubles
    floor_db: float
    leakage: tuple[Doubles, Doubles]
    spectra: dict[float, tuple[Doubles, Doubles]]
    backoff_db: float


def run(report: Report) -> None:
    rounds = 4 if report.quick else 76
    steps = len(_SIGNALS) + 2
    gradients = _gradients(report, rounds)
    results: list[_Measured] = []
    for signal in _SIGNALS:
        report.progress(len(results) + 1, steps, signal.name)
        results.append(_measure(signal, gradients, rounds))
    _add_rows(report, results)
    _draw_chirps(report)
    _draw_peaks(report, results)
    _draw_leakage(report, results)
    _draw_spectra(report, results)
    _draw_coverage(report, results)
    report.progress(steps - 1, steps, "vote errors")
    _draw_vote_errors(report)
    report.progress(steps, steps, "")


def _gradients(report: Report, rounds: int) -> Floats:
    """One device's gradient from each step of training by ideal majority, enough for `rounds`."""
    task_name = "digits" if report.data is None else "mnist"
    source = "a linear model on 8×8 digits" if report.data is None else "the network on MNIST"
    report.add("gradients", "the network on MNIST", source)
    settings = LearningSettings(
        task=task_name, data=report.data, devices=5, batch=32, update="sign"
    )
    task = make_task(settings)
    server = Server(task, settings)
    # Parts of symbols are dropped, so there must be some to spare.
    needed = 1.1 * rounds * _SYMBOLS_PER_ROUND * _values_per_symbol(_OBDA[0].link())
    rows = []
    for number in range(1, math.ceil(needed / task.size) + 1):
        updates = task.gradients(server.model, number, range(task.devices))
        rows.append(updates[number % task.devices])
        server.apply(np.sign(np.sign(updates).sum(axis=0)))
    return np.array(rows)


def _values_per_symbol(link: Link) -> int:
    given = link.settings
    return given.votes_per_symbol if given.scheme == "csc-mv" else 2 * given.subcarriers


def _measure(signal: _Signal, gradients: Floats, rounds: int) -> _Measured:
    link = signal.link()
    per_symbol = _values_per_symbol(link)
    shape = (rounds, 1, _SYMBOLS_PER_ROUND * per_symbol)
    if signal.gradients:  # whole symbols, spread evenly over all layers and steps
        pool = gradients[:, : gradients.shape[1] // per_symbol * per_symbol].reshape(-1, per_symbol)
        chosen = np.linspace(0, len(pool) - 1, rounds * _SYMBOLS_PER_ROUND).astype(int)
        values = pool[chosen].reshape(shape)
    else:
        values = np.random.default_rng(1).standard_normal(shape, np.float32)
    sent = [link.transmit(update, round=number) for number, update in enumerate(values, 1)]
    sent = [burst for burst in sent if burst.any()]  # a deep fade silences an inverting device
    symbols = np.concatenate([analysis.symbol_bodies(burst, link.waveform) for burst in sent])
    samples = np.concatenate(sent)

    def spectrum(backoff_db: float) -> tuple[Doubles, Doubles]:
        return analysis.spectrum(analysis.amplify(samples, backoff_db), _BAND.stream_rate, 512)

    return _Measured(
        signal,
        analysis.pmepr_db(symbols),
        analysis.cubic_metric_db(symbols),
        analysis.aclr_db(samples, _BAND),
        analysis.aclr_against_backoff(samples, _BAND),
        {level: spectrum(level) for level in _SPECTRUM_BACKOFFS_DB if signal in _HEADLINE},
        analysis.least_backoff_db(samples, _BAND, _LIMIT_DB),
    )


def _add_rows(report: Report, results: list[_Measured]) -> None:
    def add(quantity: str, key: str, measured: Iterable[SupportsFloat]) -> None:
        for result, value in zip(results, measured, strict=True):
            signal = result.signal
            report.add(f"{quantity}: {signal.name}", signal.paper.get(key), float(value))

    ranges_m = [_range_m(result.backoff_db) for result in results]
    per_symbol = [_values_per_symbol(result.signal.link()) for result in results]
    add("median PMEPR (dB)", "pmepr", (np.median(r.pmeprs_db) for r in results))
    add("median cubic metric (dB)", "", (np.median(r.cubic_metrics_db) for r in results))
    add("ACLR floor (dB)", "floor", (r.floor_db for r in results))
    add(f"least back-off for {_LIMIT_DB:g} dB (dB)", "backoff", (r.backoff_db for r in results))
    add("range (m)", "range", ranges_m)
    add("devices in range", "near", map(_devices_within, ranges_m))
    add("symbols a round", "symbols", (math.ceil(_PARAMETERS / count) for count in per_symbol))
    for signal in _HEADLINE:
        reach_m, case = _range_m(signal.paper["backoff"]), f"at the paper's back-off: {signal.name}"
        report.add(f"range (m) {case}", signal.paper["range"], reach_m)
        report.add(f"devices in range {case}", signal.paper["near"], _devices_within(reach_m))


def _devices_within(reach_m: float) -> int:
    return int(np.sum(place_devices(_DEVICES, _CELL_RADIUS_M) <= reach_m))


def _range_m(backoff_db: float) -> float:
    return analysis.range_m(backoff_db=backoff_db) if math.isfinite(backoff_db) else 0.0


def _legend(axes: Axes, dashes: bool = True) -> None:
    if dashes:
        axes.plot([], [], "--", color="grey", label="dashed: inverting the channel")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_chirps(report: Report) -> None:
    link = _CHIRPS[1].link()
    waveform = link.waveform
    (body,) = analysis.symbol_bodies(link.transmit([[1, 1]]), waveform)
    with report.figure("fig1-spectrogram", 6.4, 3.6) as figure:
        axes = figure.subplots()
        half_rate_mhz = waveform.stream_rate / 2e6
        image = axes.imshow(
            _spectrogram_db(body),
            origin="lower",
            aspect="auto",
            extent=(0, 1e6 * len(body) / waveform.stream_rate, -half_rate_mhz, half_rate_mhz),
            vmin=-30,
        )
        axes.set(xlabel="Time (µs)", ylabel="Frequency (MHz)", ylim=(-12, 12))
        figure.colorbar(image, label="Power (dB)")


def _spectrogram_db(body: Samples) -> Doubles:
    """Of one period of a periodic signal, with frequencies in rows."""
    length = len(body) // 4
    frames = sliding_window_view(np.pad(body, length // 2, mode="wrap"), length + 1)
    sizes = np.abs(np.fft.fftshift(np.fft.fft(frames * np.hanning(length + 1), 1024), 1)).T
    levels_db: Doubles = 20 * np.log10(sizes / sizes.max() + 1e-9)
    return levels_db


def _draw_peaks(report: Report, results: list[_Measured]) -> None:
    for name, label, samples_db in (
        ("fig2-pmepr", "PMEPR of a symbol (dB)", [r.pmeprs_db for r in results]),
        (
            "fig3-cubic-metric",
            "Cubic metric of a symbol (dB)",
            [r.cubic_metrics_db for r in results],
        ),
    ):
        with report.figure(name, 9.2, 3.8) as figure:
            axes = figure.subplots()
            for result, values in zip(results, samples_db, strict=True):
                if "ramp" not in result.signal.settings:  # it doesn't touch a symbol's body
                    above = np.linspace(1, 0, len(values), endpoint=False)
                    axes.semilogy(np.sort(values), above, **result.signal.style)
            axes.set(xlabel=label, ylabel="Share of symbols above", ylim=(1e-3, 1.2))
            _legend(axes)


def _draw_leakage(report: Report, results: list[_Measured]) -> None:
    with report.figure("fig4-aclr", 9.2, 4.2) as figure:
        axes = figure.subplots()
        for result in results:
            axes.plot(*result.leakage, **result.signal.style)
        axes.axhline(_LIMIT_DB, color="black", linewidth=0.8, linestyle=":", label="limit")
        for signal in _HEADLINE:
            axes.plot(signal.paper["backoff"], _LIMIT_DB, "o", color=signal.colour, mec="black")
        axes.plot([], [], "o", color="grey", mec="black", label="the paper's least back-off")
        axes.set(xlabel="Output back-off (dB)", ylabel="ACLR (dB)", xlim=(0, 20), ylim=(-30, -10))
        axes.set(xticks=range(0, 21, 2), yticks=range(-30, -9, 2))
        _legend(axes)


def _draw_spectra(report: Report, results: list[_Measured]) -> None:
    with report.figure("fig5-spectra", 9.2, 3.8) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for axes, backoff_db in zip(panels, _SPECTRUM_BACKOFFS_DB, strict=True):
            for result in results:
                if result.spectra:
                    frequencies_hz, power_db = result.spectra[backoff_db]
                    in_band = np.abs(frequencies_hz - _BAND.centre_hz) < _BAND.bandwidth_hz / 2
                    level_db = 10 * np.log10(np.mean(10 ** (power_db[in_band] / 10)))
                    style = result.signal.style | {"linewidth": 1}
                    axes.plot(frequencies_hz / 1e6, power_db - level_db, **style)
            edges_hz = _BAND.centre_hz + np.array([-0.5, 0.5]) * _BAND.bandwidth_hz
            axes.axvspan(*edges_hz / 1e6, color="grey", alpha=0.12, linewidth=0)
            axes.set(title=f"Back-off {backoff_db} dB", xlabel="Frequency (MHz)", xlim=(-30, 30))
        panels[0].set(ylabel="Power over the band's mean (dB)", ylim=(-70, 15))
        _legend(panels[1], dashes=False)


def _draw_coverage(report: Report, results: list[_Measured]) -> None:
    distances_m = np.linspace(10, 60, 201)

    def draw(axes: Axes, signal: _Signal, backoff_db: float) -> None:
        if math.isfinite(backoff_db):
            snrs_db = analysis.received_snr_db(distances_m, backoff_db=backoff_db)
            axes.plot(distances_m, snrs_db, **signal.style)

    with report.figure("fig6-range", 11, 3.8) as figure:
        theirs, ours = figure.subplots(1, 2, sharey=True)
        for signal in _HEADLINE:
            draw(theirs, signal, signal.paper["backoff"])
        for result in results:
            draw(ours, result.signal, result.backoff_db)
        theirs.set(title="The paper's back-offs", xlabel="Distance (m)", ylabel="SNR (dB)")
        theirs.legend(loc="lower left", frameon=False)
        ours.set(title="Measured back-offs", xlabel="Distance (m)")
        _legend(ours)


def _draw_vote_errors(report: Report) -> None:
    snrs_db = _SNRS_DB[::4] if report.quick else _SNRS_DB
    with report.figure("vote-error", 9.2, 4.0) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for axes, channel, title in zip(
            panels, ("flat", "epa"), ("Flat fading", "EPA"), strict=True
        ):
            for colour, split in zip(("#0072b2", "#d55e00", "#009e73"), _SPLITS, strict=True):
                _draw_split(report, axes, colour, split, channel, snrs_db)
            axes.set(title=title, xlabel="SNR (dB)")
        axes.plot([], [], "o", color="grey", markersize=4, label="measured, 95% interval")
        axes.plot([], [], ":", color="grey", label="one orthogonal bin")
        panels[0].set(ylabel="Share of votes against the majority", ylim=(0, 0.52))
        _legend(axes, dashes=False)


def _draw_split(
    report: Report,
    axes: Axes,
    colour: str,
    split: tuple[int, int],
    channel: str,
    snrs_db: NDArray[Any],
) -> None:
    """Theory and measurement for the default link, amplifier included."""
    rounds, symbols = (100, 8) if report.quick else (1000, 64)
    link = Link(devices=sum(split), channel=channel, threads=1)
    wrong = []
    for snr_db in snrs_db:
        link.set(snr_db=snr_db)
        wrong.append([_share_wrong(link, split) for _ in range(rounds)])
    measured = mean_interval(np.transpose(wrong))
    exact = [
        analysis.vote_error(*split, symbols=symbols, channel=channel, snr_db=snr) for snr in snrs_db
    ]
    simple = [analysis.orthogonal_vote_error(*split, analysis.vote_snr_db(snr)) for snr in snrs_db]

    name = f"{split[0]} against {split[1]}"
    axes.plot(snrs_db, exact, color=colour, label=f"theory, {name}")
    axes.plot(snrs_db, simple, ":", color=colour)
    axes.errorbar(snrs_db, measured.mean, measured.margin, fmt="o", color=colour, markersize=4)
    case = f"{name}, {channel}, {snrs_db[-1]} dB"
    report.add(f"vote error by theory: {case}", None, exact[-1])
    report.add(f"vote error of the link: {case}", None, measured.mean[-1])


def _share_wrong(link: Link, split: tuple[int, int]) -> float:
    """One round with that split in one vote of each symbol, and random neighbours as in theory."""
    votes, symbols = link.waveform.votes_per_symbol, np.arange(_VOTES_PER_ROUND)
    studied = symbols * votes + symbols % votes
    values = np.zeros((sum(split), len(symbols) * votes))  # a zero is sent as a random sign
    values[:, studied] = np.repeat([1, -1], split)[:, None]
    return float(np.mean(link(values)[studied] < 0))
