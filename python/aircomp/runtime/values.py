"""The devices' values as users bring them, and as the links take them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FLOAT = np.finfo(np.float32)


def as_values(values: ArrayLike) -> NDArray[np.float32]:
    """The same shape in 32-bit floats, with every sign kept. True is +1 and False is −1."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(isinstance(part, np.ma.MaskedArray) and part.mask.any() for part in parts):
        raise ValueError("some of a device's values are masked; fill them, or mask its whole row")
    given = np.asarray(values)
    if given.dtype == np.float32:
        return np.asarray(given, order="C")
    if given.dtype.kind == "b":
        return np.where(given, np.float32(1), np.float32(-1))
    if given.dtype.kind not in "fiu":
        raise ValueError(f"the values must be real numbers, not {given.dtype}")
    try:
        with np.errstate(over="raise", under="raise"):
            return given.astype(np.float32, order="C")
    except FloatingPointError:
        sizes = np.abs(given)
    if not _FLOAT.tiny <= (largest := sizes[np.isfinite(sizes)].max()) <= _FLOAT.max:
        raise ValueError(f"values of up to {largest:.3g} don't fit 32-bit floats; scale them")
    return np.asarray(np.sign(given) * sizes.clip(_FLOAT.smallest_subnormal), np.float32, "C")


def senders_of(active: ArrayLike | None, devices: int) -> NDArray[np.uint32] | None:
    """The numbers of the devices that a mask marks, or None if it leaves none out."""
    if active is None:
        return None
    mask = np.asarray(active)
    if mask.shape != (devices,) or not (mask == mask.astype(bool)).all():
        raise ValueError(f"active needs True or False for each of {devices} devices")
    if not mask.any():
        raise ValueError("active leaves no device to send")
    return None if mask.all() else np.flatnonzero(mask).astype(np.uint32)


def as_update(
    values: ArrayLike, active: ArrayLike | None = None
) -> tuple[NDArray[np.float32], NDArray[np.uint32] | None, int]:
    """The rows of the devices that send, `senders_of` them, and the number of all devices.

    A device sends if it is `active`, and its row is not wholly masked.
    """
    if isinstance(values, list | tuple) and any(
        isinstance(row, np.ma.MaskedArray) for row in values
    ):
        values = np.ma.stack(values)
    rows = np.asanyarray(values)
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"the values need the shape (devices, n), not {rows.shape}")
    if isinstance(rows, np.ma.MaskedArray):
        senders_of(active, len(rows))
        unmasked = ~np.broadcast_to(rows.mask, rows.shape).all(axis=1)
        active = unmasked if active is None else unmasked & np.asarray(active, bool)
    senders = senders_of(active, len(rows))
    return as_values(rows if senders is None else rows[senders]), senders, len(rows)
