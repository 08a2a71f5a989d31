"""Figs. 4 and 5 of the SGMA paper: an elastic net that predicts the next closing price."""

from .report import Report
from .sgma_comparison import compare
from .sgma_data import load_stocks


def run(report: Report) -> None:
    compare(report, *load_stocks(report.data), l1=0.1, l2=0.1, first_figure=4)
