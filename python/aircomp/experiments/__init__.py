"""Whole experiments: training runs and what is built from them."""
