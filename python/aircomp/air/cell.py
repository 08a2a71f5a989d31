"""Where the devices stand."""

import numpy as np
from numpy.typing import NDArray

# Sets this stream apart from the others that a seed starts.
_PLACEMENT = int.from_bytes(b"cell", "big")


def place_devices(
    devices: int, cell_radius_m: float = 50.0, reference_distance_m: float = 10.0, seed: int = 1
) -> NDArray[np.float64]:
    """Distances that are uniform in area between the two radii, nearest first.

    Each device falls at random within its own ring of equal area, so that no seed crowds one part.
    """
    if not 0 < reference_distance_m <= cell_radius_m <= 1e9:
        raise ValueError(
            f"cell_radius_m ({cell_radius_m}) must be from reference_distance_m"
            f" ({reference_distance_m}), which must be above 0, up to 1e9"
        )
    shares = (
        np.arange(devices) + np.random.default_rng([seed, _PLACEMENT]).random(devices)
    ) / devices
    inner, outer = reference_distance_m**2, cell_radius_m**2
    distances: NDArray[np.float64] = np.sqrt(inner + shares * (outer - inner))
    return distances
