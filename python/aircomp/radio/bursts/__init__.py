"""Bursts on their way between a node and the scheme's blocks."""
