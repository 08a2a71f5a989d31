"""Times gr-aircomp beside its peers. `cases.py` lists the rows; `run` is the command."""
