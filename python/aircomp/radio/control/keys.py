"""CURVE keys: a folder for each host, with its own secret and its peers' public keys."""

import shutil
from pathlib import Path

import zmq.auth

SERVER = "server"


def device_name(device: int) -> str:
    return f"device-{device}"


def make_keys(folder: Path, devices: int) -> None:
    """Make folder/server and a folder/device-N for each device, which only the owner can read."""
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    server = _make_host(folder, SERVER)
    for number in range(devices):
        device = _make_host(folder, device_name(number))
        shutil.copy(server, device.parent)
        shutil.move(device, server.parent)
    server.unlink()


def _make_host(folder: Path, name: str) -> Path:
    """Returns the file of its public key."""
    (folder / name).mkdir(mode=0o700)
    public, secret = zmq.auth.create_certificates(str(folder / name), name)
    Path(secret).chmod(0o600)
    return Path(public)


class Keyring:
    """One host's folder, given as itself or as the folder that `make_keys` made."""

    def __init__(self, folder: Path, name: str) -> None:
        folder = folder.expanduser()
        self._folder = folder / name if (folder / name).is_dir() else folder
        self.public, self.secret = self._load(f"{name}.key_secret")

    def peer(self, name: str) -> bytes:
        return self._load(f"{name}.key")[0]

    def _load(self, name: str) -> tuple[bytes, bytes | None]:
        path = self._folder / name
        if not path.is_file():
            raise FileNotFoundError(f"{self._folder} has no {name}; make it with `aircomp keys`")
        keys = zmq.auth.load_certificate(str(path))
        needed = keys if name.endswith("secret") else keys[:1]
        if any(len(key or b"") != 40 for key in needed):
            raise ValueError(f"{path} is damaged; make new keys with `aircomp keys`")
        return keys
