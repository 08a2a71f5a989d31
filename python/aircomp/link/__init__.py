"""A scheme on the air: as a function of arrays, and as streaming blocks."""
