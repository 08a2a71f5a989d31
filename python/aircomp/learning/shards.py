"""The rows that each device holds, and those it uses in a round."""

from typing import cast

import numpy as np

from .arrays import Floats, Indices
from .randomness import Purpose, generator


class Shards:
    """Every device's row numbers in one rectangle, so that devices can be computed together.

    Attributes:
        sizes: the number of rows on each device.
        shares: each size over the mean size. A device's gradient is weighted by its share, so the
            plain mean over devices is the gradient on the pooled rows.
        rows: (devices, largest size) row numbers; a short shard is padded with row 0.
        batch: the most rows that a device uses in a round.
    """

    def __init__(self, hands: list[Indices], batch: int | None, seed: int) -> None:
        self._seed = seed
        self.sizes = np.array([len(hand) for hand in hands])
        self.shares = self.sizes / self.sizes.mean()
        largest = int(self.sizes.max())
        self.batch = min(batch or largest, largest)
        self.rows = np.zeros((len(hands), largest), np.int64)
        for padded, hand in zip(self.rows, hands, strict=True):
            padded[: len(hand)] = hand

    @property
    def effective_rows(self) -> float:
        """How many equally weighted rows would scatter as little as those of a round do."""
        return float(
            len(self.sizes) ** 2 / (self.shares**2 / self.sizes.clip(max=self.batch)).sum()
        )

    def averaging_weights(self, width: int) -> Floats:
        """(devices, width) weights that average over `width` rows a device, and skip padding."""
        counts = np.minimum(self.sizes, width)[:, None]
        return np.asarray((np.arange(width) < counts) / counts, np.float32)

    def draw(self, round_number: int, devices: range) -> Indices:
        """(len(devices), batch) row numbers, drawn with replacement.

        A device with no more rows than a batch uses each once, and the rest is padding.
        """
        chosen = slice(devices.start, devices.stop)
        random = generator(self._seed, Purpose.BATCH, round_number)
        bits = cast(np.random.PCG64, random.bit_generator)
        bits.advance(devices.start * self.batch)  # past the earlier devices' draws
        uniform = random.random((len(devices), self.batch))
        sizes = self.sizes[chosen, None]
        places = np.where(sizes > self.batch, uniform * sizes, np.arange(self.batch))
        starts = np.arange(devices.start, devices.stop)[:, None] * self.rows.shape[1]
        return self.rows.take(starts + places.astype(np.int64))
