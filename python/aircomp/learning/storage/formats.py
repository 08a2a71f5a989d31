"""The version of what users store: experiment files and the files of a run."""

FORMAT = 1
