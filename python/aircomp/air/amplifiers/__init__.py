"""The amplifiers, a file each. Those that need no measurement have names."""

from ..amplifier import Amplifier
from .rapp import Rapp
from .saleh import Saleh

AMPLIFIERS: dict[str, Amplifier] = {
    "rapp": Rapp(),
    "saleh": Saleh(),
}
