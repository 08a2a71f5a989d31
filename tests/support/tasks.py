"""A learning task that costs nothing, for tests of what carries its rounds."""

import numpy as np
from gnuradio.aircomp.learning.gradient_task import GradientTask


class Bowl(GradientTask):
    """Device k pulls every parameter towards k. `mishap` spoils the gradients of round 3."""

    def __init__(self, settings, size=5, mishap=None):
        super().__init__(np.subtract, np.full(size, -1), settings, lambda x: np.mean(x**2))
        self._mishap = mishap

    def gradients(self, model, round_number, devices):
        rows = super().gradients(model, round_number, devices)
        return self._mishap(rows) if self._mishap and round_number == 3 else rows
