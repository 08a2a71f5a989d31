"""Messages as bytes: a checksum, a JSON header, and an array. Nothing in them is ever run."""

import struct
import zlib
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

# The protocol and its version, the CRC-32 of all that follows the prefix, the header's length.
_PREFIX = struct.Struct("<4sII")
_MAGIC = b"AIR1"
MAX_HEADER_BYTES = 1 << 18


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


Kinds = TypeVar("Kinds", bound=Message)


class Wire(Generic[Kinds]):
    """Carries the messages of one union, each with an array of one type."""

    def __init__(self, kinds: Any, dtype: str) -> None:
        self._adapter: TypeAdapter[Kinds] = TypeAdapter(kinds)
        self._dtype = np.dtype(dtype)

    def encode(self, message: Kinds, values: ArrayLike = ()) -> bytes:
        header = message.model_dump_json().encode()
        array = np.ascontiguousarray(values, self._dtype).data
        checksum = zlib.crc32(array, zlib.crc32(header))
        return b"".join([_PREFIX.pack(_MAGIC, checksum, len(header)), header, array])

    def decode(self, data: bytes) -> tuple[Kinds, NDArray[Any]]:
        """Raises ValueError, with a cause that quotes nothing, unless it is whole and valid."""
        if len(data) < _PREFIX.size or not data.startswith(_MAGIC):
            raise ValueError("it is not of this protocol or version")
        _, checksum, length = _PREFIX.unpack_from(data)
        body = memoryview(data)[_PREFIX.size :]
        if zlib.crc32(body) != checksum:
            raise ValueError("its checksum is wrong")
        if length > min(len(body), MAX_HEADER_BYTES) or (len(body) - length) % self._dtype.itemsize:
            raise ValueError("its length is wrong")
        try:
            message = self._adapter.validate_json(bytes(body[:length]))
        except ValidationError:
            raise ValueError("its header is malformed") from None
        values = np.frombuffer(body[length:], self._dtype).copy()  # aligned
        if not np.isfinite(values).all():
            raise ValueError("it holds NaN or infinity")
        return message, values
