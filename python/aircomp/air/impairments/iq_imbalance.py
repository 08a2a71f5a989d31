"""Unequal rails in the devices' mixers, which put an image on the mirrored subcarrier."""

import cmath
import math

from ...settings.declaration import setting
from ..stage import Impairment, Place, Samples


class IqImbalance(Impairment):
    iq_gain_db: float = setting(
        0.0,
        "Gain of the devices' Q rail over their I rail.",
        unit="dB",
        label="IQ Gain",
        ge=-20,
        le=20,
    )
    iq_phase_deg: float = setting(
        0.0, "Skew of the devices' Q rail.", unit="°", label="IQ Phase", gt=-90, lt=90
    )

    pointwise = alike = True

    def apply(self, samples: Samples, place: Place) -> Samples:
        q = cmath.rect(10 ** (self.iq_gain_db / 20), math.radians(self.iq_phase_deg))
        return (samples.real + 1j * q * samples.imag) * math.sqrt(2 / (1 + abs(q) ** 2))
