"""Truncated channel inversion with a long-term memory (Wen, Xing and Simeone, 2023).

A device adds to each value all that it hasn't sent yet, and the server divides by all devices.
"""

from ..analog import AnalogScheme

scheme = AnalogScheme(precorrection="inversion", error_memory=True, long_memory=True)
