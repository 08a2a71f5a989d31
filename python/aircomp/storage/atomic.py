"""Writing a file so that no crash or full disk leaves half of it."""

import os
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Afterwards, whatever happened, `path` holds either what it held or all of `content`."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
