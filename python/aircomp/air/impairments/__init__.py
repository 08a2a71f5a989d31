"""The impairments, a file each, in the order in which they act.

Each is off until one of its settings leaves its default.
"""

from ..stage import Impairment
from .clock_offset import ClockOffset
from .converters import Adc, Dac
from .interferer import Interferer
from .iq_imbalance import IqImbalance, ReceiverIqImbalance
from .leakage import Leakage, ReceiverLeakage
from .phase_noise import PhaseNoise, ReceiverPhaseNoise

IMPAIRMENTS: list[Impairment] = [
    Dac(),
    ClockOffset(),
    IqImbalance(),
    Leakage(),
    PhaseNoise(),
    Interferer(),
    ReceiverPhaseNoise(),
    ReceiverIqImbalance(),
    ReceiverLeakage(),
    Adc(),
]
