"""Channel inversion with a limited boost: a device in a deep fade sends what it can.

aircomp train --scheme examples/clipped_inversion.py:scheme --boost-db 3 --csi-error 0.1
"""

import numpy as np
from gnuradio import aircomp


class ClippedInversion(aircomp.Encoder):
    needs_channel = True
    boost_db: float = aircomp.setting(6.0, "The most that a device raises its power.", unit="dB")

    def encode(self, values, round):
        channels = round.estimates.sum(axis=1)  # the decoder adds its antennas up
        boosts = 1 / np.maximum(abs(channels), 10 ** (-self.boost_db / 20))
        precoders = boosts * np.exp(-1j * np.angle(channels))
        # The estimates may be noisy, so the gains that arrive are smaller than they promise.
        arriving = round.expected_channels.sum(axis=1) * precoders
        round.side["gains"] = arriving.real.sum(axis=0)
        return round.pack(values, precoders)


class WeightedMean(aircomp.Decoder):
    def decode(self, received, round):
        return round.unpack(received.sum(axis=0).real / round.side["gains"])


scheme = aircomp.Scheme(ClippedInversion(), WeightedMean())
