"""Devices that differ in their amplifiers. Light to import."""

from ..amplifier import Amplifier
from ..stage import Place, Samples


class ByDevice(Amplifier):
    amplifiers: tuple[Amplifier, ...]

    @property
    def pointwise(self) -> bool:  # type: ignore[override]
        return all(amplifier.pointwise for amplifier in self.amplifiers)

    def apply(self, samples: Samples, place: Place) -> Samples:
        if place.radio >= len(self.amplifiers):
            raise ValueError(
                f"amplifier holds {len(self.amplifiers)}, none for device {place.radio}"
            )
        return self.amplifiers[place.radio].apply(samples, place)
