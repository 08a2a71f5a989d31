"""Writes Companion's blocks and the reference of settings from the declarations."""
