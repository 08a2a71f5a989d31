"""Schemes as choices of parts, and the two ways to run one: `Link` and `Chain`."""
