"""The common gain of an encoder in NumPy, whose level and peaks may be anything in any round."""

import math
from collections.abc import Sequence

from ..schemes.parts import Encoder
from .control.messages import Status

LEAST_SCALE = 1e-30


def needs_levelling(encoder: Encoder) -> bool:
    return not (encoder.compiled() or encoder.needs_channel or encoder.scaled == "power")


def common_scale(encoder: Encoder, statuses: Sequence[Status], amplitude: float) -> float:
    """The link's own, or as much more as keeps every sample within full scale."""
    scales = [status.scale if encoder.scaled else 1.0 for status in statuses]
    rms = math.hypot(*scales) / math.sqrt(len(scales))
    peak = max(scale * status.peak for scale, status in zip(scales, statuses, strict=True))
    return max(rms if encoder.common_gain == "mean" else max(scales), peak * amplitude, LEAST_SCALE)
