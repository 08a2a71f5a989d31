"""The amplifiers by name, a file each."""

from ..stage import Amplifier
from .rapp import Rapp
from .saleh import Saleh

AMPLIFIERS: dict[str, Amplifier] = {
    "rapp": Rapp(),
    "saleh": Saleh(),
}
