"""A table's quick interpolation is NumPy's."""

import numpy as np
import pytest
from gnuradio.aircomp.air.amplifiers.segments import Segments


@pytest.mark.parametrize(("count", "span_db"), [(1, 10), (40, 60), (3000, 200), (3000, 0.5)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-4)])
def test_segments_interpolate_as_numpy_does(count, span_db, dtype, tolerance):
    random = np.random.default_rng(count)
    points = np.append(0, np.sort(10 ** (random.uniform(-span_db, 0, count) / 20)))
    values = np.array([np.tanh(points), np.cos(30 * points)])
    near = points * random.uniform(0.99, 1.01, len(points))
    places = np.concatenate([points, near, random.uniform(0, 2, 5000), [1e30]]).astype(dtype)
    for found, row in zip(Segments(points, values)(places), values, strict=True):
        assert found.dtype == dtype
        assert found == pytest.approx(np.interp(places, points, row), abs=tolerance)
