"""Which addresses the control link may use."""

import ipaddress
import re
from pathlib import Path

_TCP = re.compile(r"(?:tcp://)?(?P<host>[\w.*-]+):(?P<port>\d{1,5})", re.ASCII)


def checked_address(typed: str, key_folder: Path | None) -> str:
    """The address as ZeroMQ spells it. One that other hosts can reach needs keys."""
    address = typed.strip()
    if address.startswith("ipc://"):
        return address
    parts = _TCP.fullmatch(address.lower())
    if not parts or not 0 < int(parts["port"]) < 1 << 16:
        raise ValueError(f'address must be tcp://HOST:PORT or ipc://PATH, not "{typed}"')
    host = "127.0.0.1" if parts["host"] == "localhost" else parts["host"]
    if key_folder is None and not _is_loopback(host):
        raise ValueError(
            f"{address} is open to other hosts, so it needs a `key_folder` from `aircomp keys`"
        )
    return f"tcp://{host}:{parts['port']}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False
