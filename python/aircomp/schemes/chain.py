"""A scheme's streaming blocks, wired up from the same settings as `Link`."""

from typing import Any

from .. import _native
from .link_block import link_block
from .parts import Parts, link_settings
from .scheme import Scheme


class Chain:
    """Adds the blocks from the mapper to the receiver to a flowgraph.

        chain = Chain(flowgraph, scheme="sgma", devices=10)
        chain.close_loop(learner, edge_devices)

    Attributes:
        blocks: all of them, in stream order.
        mapper: takes `update` messages.
        mac: the Fading MAC, which takes `model` messages; None for an ideal scheme.
        receiver: sends `aggregate` messages.
    """

    def __init__(self, flowgraph: Any, scheme: str | Scheme = "csc-mv", **settings: Any) -> None:
        parts = Parts(link_settings(scheme, **settings))
        given = parts.settings
        self._flowgraph = flowgraph
        ends = parts.scheme.ends(parts.waveform, given)
        if ends is None:
            self.mac = None
            self.blocks = [link_block(**given.model_dump())]
        else:
            self.mac = _native.fading_mac(
                parts.waveform, given.devices, given.seed, **parts.channel()
            )
            self.blocks = [*ends.transmitter, *_amplifier(parts), self.mac, *ends.receiver]
            flowgraph.connect(*self.blocks)
        self.mapper, self.receiver = self.blocks[0], self.blocks[-1]
        self._coherent = ends is not None and ends.coherent
        if self._coherent:
            flowgraph.msg_connect(self.mac, "csi", self.mapper, "csi")
        if ends is not None and ends.sends_gain:
            flowgraph.msg_connect(self.mapper, "gain", self.receiver, "gain")

    def close_loop(self, server: Any, devices: Any) -> None:
        """Connect a block with `model` and `aggregate` ports, and one that sends each `update`.

        For Sensors, both are the same block.
        """
        connect = self._flowgraph.msg_connect
        if devices is not server:
            connect(server, "model", devices, "model")
        if self._coherent:
            connect(server, "model", self.mac, "model")
        connect(devices, "update", self.mapper, "update")
        connect(self.receiver, "aggregate", server, "aggregate")


def _amplifier(parts: Parts) -> list[Any]:
    """Power Control and the Rapp PA, where they do anything."""
    control = _native.power_control(_native.PowerSettings(**parts.power()))
    if parts.settings.backoff_db is not None:
        return [control, _native.rapp_pa(parts.settings.saturation, parts.settings.smoothness)]
    return [control] if parts.distances_m else []
