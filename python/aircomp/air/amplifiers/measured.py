"""The base of amplifiers that are given by data, and so can be kept in a file."""

import json
import os
from pathlib import Path
from typing import ClassVar

from pydantic import ConfigDict

from ...storage.atomic import write_atomically
from ..amplifier import InOwnUnits

FORMAT = 1


class Measured(InOwnUnits):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: ClassVar[str]
    """Its name in files."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the JSON file that `amplifier=` and `Amplifier.load` take."""
        content = {"format": FORMAT, "amplifier": self.kind, **dict(self)}
        lines = (
            f"  {json.dumps(name)}: {json.dumps(value, default=_as_text)}"
            for name, value in content.items()
        )
        write_atomically(Path(path).expanduser(), ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def _as_text(number: complex) -> str:
    return repr(number).strip("()")
