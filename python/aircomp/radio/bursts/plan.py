"""What a round's bursts will be like, before any is sent."""

import numpy as np

from ... import _native
from ...link.codec import Codec
from ...runtime.pdu import update_pdu
from ..configure import encoder_of, new_ends, refuse_side
from ..settings import RadioSettings
from .pdus import Header, csi_pdu, read_header
from .pipeline import Pipeline


def plan_bursts(settings: RadioSettings, size: int) -> list[Header]:
    """The tags of a round's bursts, which no radio carries, learnt from a dry run."""
    ends = new_ends(settings)
    scheme = settings.chosen_scheme()
    if not (ends.coherent or encoder_of(settings).compiled()):
        values = np.ones((1, size), np.float32)
        _, report = Codec(scheme).mapper.encode(values, 1, None, None, settings.subcarriers)
        if report.side:
            refuse_side(settings)
    mapper = ends.transmitter[0]
    blocks = [*ends.transmitter, _native.burst_to_pdu()]
    with Pipeline(blocks, "burst", (mapper, "csi") if ends.coherent else None) as pipeline:
        if ends.coherent:
            pipeline.post(mapper, "csi", csi_pdu(np.ones((1, settings.subcarriers)), 1))
        pipeline.post(mapper, "update", update_pdu(np.ones((1, size))))
        first = read_header(pipeline.take())
        return [first, *(read_header(pipeline.take()) for _ in range(first["bursts"] - 1))]
