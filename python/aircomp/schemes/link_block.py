"""The fast link as a block."""

from typing import Any

from .. import _native
from ..runtime.message_block import MessageBlock
from ..runtime.pdu import Pmt, make_pdu
from .link import Link
from .scheme import Scheme


class link_block(MessageBlock):
    """Stands in for the whole chain between Edge Devices and Learner. It takes `Link`'s settings.

    In: `update`. Out: `aggregate` and, from an energy detector, `energies`.
    """

    def __init__(self, scheme: str | Scheme = "csc-mv", **settings: Any) -> None:
        super().__init__("link", outputs=("aggregate", "energies"))
        self.add_input("update")
        self._link = Link(scheme, **settings)
        self._round, self._earlier_memory = -1, self._link.memory()

    def set(self, **changes: Any) -> None:
        """Change settings of the channel, the power or the cell, from the next round on."""
        self._link.set(**changes)

    def on_start(self) -> None:
        self._is_restarted = True

    def on_update(self, pdu: Pmt) -> None:
        round_number, first_device, values = _native.read_update(pdu)
        if first_device != 0:
            raise ValueError(
                f"it needs all devices in one update, not those from {first_device} on"
            )
        link = self._link
        self._rewind_memory(round_number)
        aggregate = link(values, round_number)
        metadata = {
            "round": round_number,
            "devices": len(values),
            "kind": link.kind,
            "airtime_s": link.airtime_s,
            "energy": link.energy,
        }
        if link.void:
            metadata["void"] = 1
        if link.energies is not None and self.has_listener("energies"):
            self.publish("energies", make_pdu(link.energies, **metadata))
        self.publish("aggregate", make_pdu(aggregate, **metadata))

    def _rewind_memory(self, round_number: int) -> None:
        """After a stop, the rounds go on, with or without the last once more, or begin anew."""
        if self._is_restarted and round_number <= self._round:
            self._link.set_memory(self._earlier_memory if round_number == self._round else [])
        self._is_restarted = False
        self._round, self._earlier_memory = round_number, self._link.memory()
