"""Which of the user's files a result came from: modules that were imported, and files read."""

import os
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from ...runtime.own_code import forget_files
from ...storage.fingerprint import fingerprint

_NOT_THE_USERS = (
    *("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib/", "/usr/share/"),
    f"{sysconfig.get_path('stdlib')}/",
    f"{Path(__file__).parents[2]}/",
)
_INSTALLED = ("/site-packages/", "/dist-packages/")
_EDITED_MEANWHILE = "edited"

_Stamp = tuple[int, int] | None


class OwnFiles:
    """Notes every such file that this process opens from now on.

    Python imports a module only once, so the notes outlast a point, and hold for all later ones.
    """

    def __init__(self) -> None:
        self._read: dict[str, _Stamp] = {}
        self._written: set[str] = set()
        sys.addaudithook(self._note)

    def refresh(self) -> None:
        """If any has changed, have all imported anew. A cluster's worker outlives a sweep."""
        if all(_stamp(path) == stamp for path, stamp in self._inputs().items()):
            return
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file and os.path.abspath(file) in self._read:
                del sys.modules[name]
        self._read.clear()
        forget_files()
        invalidate_caches()

    def digests(self) -> dict[str, str]:
        return {
            path: _digest(path, stamp) if _stamp(path) == stamp else _EDITED_MEANWHILE
            for path, stamp in self._inputs().items()
        }

    def _inputs(self) -> dict[str, _Stamp]:
        return {
            path: stamp for path, stamp in self._read.copy().items() if path not in self._written
        }

    def _note(self, event: str, details: tuple[Any, ...]) -> None:
        # A compiled extension is not opened by Python, but its import names the file.
        file = details[0] if event == "open" else details[1] if event == "import" else None
        if not isinstance(file, str | os.PathLike):
            return
        path = os.path.abspath(file)
        if path.startswith(_NOT_THE_USERS) or any(part in path for part in _INSTALLED):
            return
        if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
            return
        if path.endswith(".pyc") and "/__pycache__/" in path:
            # Tools such as pytest put tags of their own between the module's name and the ending.
            cache_folder, name = os.path.split(path)
            path = os.path.join(os.path.dirname(cache_folder), f"{name.partition('.')[0]}.py")
        if path not in self._read and (stamp := _stamp(path)):
            self._read[path] = stamp


@cache
def own_files() -> OwnFiles:
    """One for the process, as an audit hook can't be removed."""
    return OwnFiles()


def are_unchanged(digests: Mapping[str, str]) -> bool:
    return all(
        (stamp := _stamp(path)) and _digest(path, stamp) == digest
        for path, digest in digests.items()
    )


def _stamp(path: str) -> _Stamp:
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_size, status.st_ctime_ns


@cache
def _digest(path: str, stamp: _Stamp) -> str:
    return fingerprint(Path(path))
