"""Convex tasks: a linear model, a loss and a penalty, in NumPy."""
