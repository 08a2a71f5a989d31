"""Which devices send in a round."""

import numpy as np
from numpy.typing import NDArray

from .randomness import Purpose, generator
from .settings import LearningSettings


class Participants:
    """Each round draws its own, and every set of that size is as likely as any other.

    So the senders' mean of the gradients, each weighted by its device's share of the rows, is an
    unbiased estimate of the gradient on all rows.

    Attributes:
        count: how many a round has.
    """

    def __init__(self, settings: LearningSettings) -> None:
        self._seed, self._devices = settings.seed, settings.devices
        asked = settings.participation
        if asked > 1 and not (asked == int(asked) <= settings.devices):
            raise ValueError(
                f"participation must be a share of up to 1, or a whole number of the"
                f" {settings.devices} devices, not {asked:g}"
            )
        self.count = int(asked) if asked > 1 else max(1, int(asked * settings.devices + 0.5))

    def at(self, round_number: int) -> NDArray[np.uint32] | None:
        """Their rising numbers, or None for all devices."""
        if self.count == self._devices:
            return None
        random = generator(self._seed, Purpose.PARTICIPANTS, round_number)
        return np.sort(random.choice(self._devices, self.count, replace=False)).astype(np.uint32)
