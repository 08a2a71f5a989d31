"""PDUs of 32-bit floats, converted without a Python object for each value."""

from typing import Any

import numpy as np
import pmt
from numpy.typing import ArrayLike, NDArray

from .. import _native
from . import supervision  # noqa: F401  (every block that is written in Python comes by here)
from .values import as_update

Pmt = Any


def make_dict(**entries: int | float | str | Pmt) -> Pmt:
    dictionary = pmt.make_dict()
    for name, value in entries.items():
        dictionary = pmt.acons(pmt.intern(name), _to_pmt(value), dictionary)
    return dictionary


def read_dict(dictionary: Pmt) -> dict[str, Any]:
    entries = {}
    while pmt.is_pair(dictionary):
        entries[pmt.symbol_to_string(pmt.caar(dictionary))] = _from_pmt(pmt.cdar(dictionary))
        dictionary = pmt.cdr(dictionary)
    return entries


def make_pdu(values: ArrayLike, **metadata: int | float | str) -> Pmt:
    """A PDU of the values, row after row."""
    return pmt.cons(make_dict(**metadata), _native.to_f32vector(values))


def update_pdu(
    values: ArrayLike, round: int = 1, first_device: int = 0, active: ArrayLike | None = None
) -> Pmt:
    """The `update` message for an array with a row for each device, of which `active` send."""
    rows, senders, devices = as_update(values, active)
    entries = {"round": round, "devices": len(rows), "first_device": first_device}
    if senders is not None:
        numbers = pmt.init_u32vector(len(senders), (senders + first_device).tolist())
        entries |= {"silent": devices - len(rows), "senders": numbers}
    return make_pdu(rows, **entries)


def read_pdu(pdu: Pmt) -> tuple[dict[str, Any], NDArray[np.float32]]:
    """A PDU's metadata, and a read-only view of its values."""
    if not (pmt.is_pair(pdu) and pmt.is_dict(pmt.car(pdu)) and pmt.is_f32vector(pmt.cdr(pdu))):
        raise ValueError("the message must be a PDU of 32-bit floats")
    return read_dict(pmt.car(pdu)), _native.from_f32vector(pmt.cdr(pdu))


# pmt.to_pmt and pmt.to_python search a long list of types, which would double a small round's time.


def _to_pmt(value: int | float | str | Pmt) -> Pmt:
    if isinstance(value, pmt.pmt_base):
        return value
    if isinstance(value, str):
        return pmt.intern(value)
    return pmt.from_long(value) if isinstance(value, int | np.integer) else pmt.from_double(value)


def _from_pmt(value: Pmt) -> Any:
    if pmt.is_integer(value):
        return pmt.to_long(value)
    return pmt.to_double(value) if pmt.is_real(value) else pmt.to_python(value)
