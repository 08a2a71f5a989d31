"""Reading an amplifier from a file."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from .measured import FORMAT, Measured
from .memory_polynomial import MemoryPolynomial
from .table import AmplifierTable
from .table_file import read_table

_KINDS: dict[str, type[Measured]] = {each.kind: each for each in (MemoryPolynomial, AmplifierTable)}
_MOST_BYTES = 2**25


def load(path: str | os.PathLike[str]) -> Measured:
    """See `Amplifier.load`."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("it is too large; `aircomp fit-amplifier` makes a model of samples")
        content = path.read_bytes()
        return _saved(content) if b"{" in content[:16] else read_table(path)
    except OSError as error:
        raise ValueError(f"amplifier: {path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
        raise ValueError(f"amplifier: {path}: {cause}") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"amplifier: {path}: {error}") from None


def _saved(content: bytes) -> Measured:
    try:
        fields = dict(json.loads(content))
    except json.JSONDecodeError as error:
        raise ValueError(f"it is damaged or cut short: {error}") from None
    kind, found = fields.pop("amplifier", None), fields.pop("format", None)
    if kind is not None and found != FORMAT:
        raise ValueError(f"it has format {found}, and this version reads format {FORMAT}")
    if kind not in _KINDS:
        raise ValueError("it is no saved amplifier")
    return _KINDS[kind](**fields)
