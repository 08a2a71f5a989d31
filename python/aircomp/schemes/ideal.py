"""The exact aggregate, against which the schemes are measured."""

from typing import NoReturn

import numpy as np
from numpy.typing import NDArray


class IdealLink:
    """Has the methods of the compiled links. It takes no airtime and no energy."""

    method = "exact"

    def __init__(self, majority: bool) -> None:
        self._majority = majority

    def run(
        self, values: NDArray[np.float32], round_number: int
    ) -> tuple[NDArray[np.float32], None, float, float]:
        mean = values.mean(axis=0, dtype=np.float64)
        if not np.isfinite(mean).all():
            device, position = np.argwhere(~np.isfinite(values))[0]
            raise ValueError(
                f"the update of device {device} in round {round_number} is NaN or infinite"
                f" at position {position}"
            )
        aggregate = np.sign(np.sign(values).sum(axis=0)) if self._majority else mean
        return aggregate.astype(np.float32), None, 0.0, 0.0

    def retune(self, *_: object) -> None:
        """There is no channel to change."""

    def transmit(self, *_: object) -> NoReturn:
        raise ValueError("an ideal scheme has no waveform")
