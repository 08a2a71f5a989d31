"""Saleh's travelling-wave tube, scaled to unit gain and unit saturation."""

import math

from ...settings.declaration import setting
from ..stage import Amplifier, Place, Samples


class Saleh(Amplifier):
    """|y| = |x| / (1 + u), turned by 2φu / (1 + u), where u = |x|²/4."""

    saleh_phase_deg: float = setting(
        22.5, "Phase shift of the Saleh amplifier at saturation.", unit="°", ge=-180, le=180
    )

    pointwise = alike = True

    def apply(self, samples: Samples, place: Place) -> Samples:
        u = abs(samples) ** 2 / 4
        return samples / (1 + u) * math.e ** (2j * math.radians(self.saleh_phase_deg) * u / (1 + u))
