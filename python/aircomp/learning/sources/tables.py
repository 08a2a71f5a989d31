"""The user's table, whatever its format."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from ..dataset import Dataset
from .array_table import read_array_table
from .columns import MAX_BYTES
from .text_dataset import read_text_table

_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def read_table(
    path: str | Path,
    target: str | None = None,
    *,
    classify: bool,
    device_column: str | None = None,
    ignore: Sequence[str] = (),
) -> Dataset:
    """Read a `.npz` archive, or any other file as CSV or TSV.

    The target is a class label if `classify`, and else a number. Every failure is a ValueError
    that starts with the path.
    """
    path = Path(path).expanduser()
    if path.is_dir():
        raise ValueError(f"{path}: it is a folder; name a table, or for IDX files mnist or softmax")
    if path.suffix.lower() == ".npz":
        with _named_failures(path):
            return read_array_table(path, target, device_column, ignore, classify)
    with open_text(path) as file:
        return read_text_table(file, target, device_column, ignore, classify)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The text of a file, which may be zipped or gzipped. Failures in the block get its path."""
    with _named_failures(path), ExitStack() as stack:
        raw = stack.enter_context(_open_bytes(path, stack))
        is_wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        raw.seek(0)
        yield io.TextIOWrapper(raw, encoding="utf-16" if is_wide else "utf-8-sig")


def _open_bytes(path: Path, stack: ExitStack) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        raise ValueError("it is a spreadsheet; save it as CSV UTF-8")
    if suffix == ".gz":
        unpacked = stack.enter_context(gzip.GzipFile(path))
        _check_bytes(unpacked.seek(MAX_BYTES + 1))
        unpacked.seek(0)
        return cast(IO[bytes], unpacked)
    if suffix != ".zip":
        return path.open("rb")
    archive = stack.enter_context(zipfile.ZipFile(path))
    entries = [
        entry
        for entry in archive.infolist()
        if not (entry.is_dir() or Path(entry.filename).name.startswith("."))  # macOS adds ._NAME
    ]
    if len(entries) != 1:
        raise ValueError(f"it holds {len(entries)} files; unpack it and name the table")
    _check_bytes(entries[0].file_size)
    return archive.open(entries[0])


def _check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")


@contextmanager
def _named_failures(path: Path) -> Iterator[None]:
    try:
        _check_bytes(path.stat().st_size)
        yield
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: it is not UTF-8 text; save it as CSV UTF-8") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{path}: it is damaged or cut short: {error}") from error
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
