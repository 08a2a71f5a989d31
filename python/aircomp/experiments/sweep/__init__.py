"""A grid of settings and seeds, run into one table with plots."""
