"""The user's table, whatever its format."""

from pathlib import Path

from ..dataset import Dataset
from .array_table import read_array_table
from .columns import MAX_BYTES
from .text_table import read_text_table


def read_table(path: Path, target: str | None, *, classify: bool) -> Dataset:
    """Read a `.npz` archive, or any other file as CSV or TSV.

    The target is a class label if `classify`, and else a number. Every failure is a ValueError
    that starts with the path.
    """
    path = path.expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        if path.suffix.lower() == ".npz":
            return read_array_table(path, target, classify=classify)
        with path.open(encoding="utf-8-sig") as file:
            return read_text_table(file, target, classify=classify)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: it is not UTF-8 text; save it as CSV UTF-8") from error
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
