"""How often the energy detector misreads a majority, beside theory."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ... import analysis
from ...link.link import Link
from ..statistics import mean_interval
from .report import Report

_SPLITS = ((1, 0), (7, 3), (30, 20))
_SNRS_DB = np.arange(-25, 21, 5)
_VOTES_PER_ROUND = 32


def draw_vote_errors(report: Report) -> None:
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
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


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
