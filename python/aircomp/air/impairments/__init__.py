"""The impairments, a file each, in the order in which they act.

Each is off until one of its settings leaves its default.
"""

from ..stage import Impairment
from .iq_imbalance import IqImbalance

IMPAIRMENTS: list[Impairment] = [
    IqImbalance(),
]
