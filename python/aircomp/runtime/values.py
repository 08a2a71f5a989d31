"""The devices' values as users bring them, and as the links take them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FLOAT = np.finfo(np.float32)


def as_values(values: ArrayLike) -> NDArray[np.float32]:
    """The same shape in 32-bit floats, with every sign kept. True is +1 and False is −1."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(isinstance(part, np.ma.MaskedArray) and part.mask.any() for part in parts):
        raise ValueError("some values are masked; fill them, or leave their devices out")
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
