"""Redrawing the papers. Each name has a module here with a function `run(report)`."""

NAMES = {
    "csc-waveform": "Figs. 1 to 6 of the chirp paper: waveforms, spectra and range.",
    "csc-learning": "Figs. 7 to 9 of the chirp paper: MNIST in a cell.",
    "sgma-songs": "Figs. 2 and 3 of the SGMA paper: lasso on song features.",
    "sgma-stocks": "Figs. 4 and 5 of the SGMA paper: elastic net on stock prices.",
    "sgma-bounds": "SGMA's convergence rates beside their bounds.",
    "frontier": "Beyond the papers: every scheme's airtime and back-off.",
    "amplifier": "Beyond the papers: the chirps' advantage on a measured amplifier.",
}
