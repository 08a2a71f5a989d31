"""Running many independent points."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]
"""Is told how much is done, out of how much, and what is going on."""
