"""Names of the array types that the learning layer passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]
State = dict[str, NDArray[Any]]
"""Named arrays, none of which is changed later, from which an object can go on."""
