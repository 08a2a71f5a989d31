"""Figs. 2 and 3 of the SGMA paper: a lasso that predicts a song's year."""

from .report import Report
from .sgma_comparison import compare
from .sgma_data import load_songs


def run(report: Report) -> None:
    compare(report, *load_songs(report.data), l1=0.1, l2=0.0, first_figure=2)
