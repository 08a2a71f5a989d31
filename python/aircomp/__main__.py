"""`python -m gnuradio.aircomp`, the same as the `aircomp` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="aircomp")
