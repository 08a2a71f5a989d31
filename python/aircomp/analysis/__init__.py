"""Measurements of any signal, and the theory to set beside them. See docs/measurements.md."""

from .backoff import aclr_against_backoff, amplify, least_backoff_db
from .coverage import range_m, received_snr_db
from .peaks import cubic_metric_db, pmepr_db
from .samples import symbol_bodies, without_silence
from .sgma_theory import SgmaTheory, snr_db_for_noise, subcarrier_noise_variance
from .spectra import Band, aclr_db, band_of, spectrum
from .vote_theory import orthogonal_vote_error, vote_convergence_bound, vote_error, vote_snr_db

__all__ = [
    "Band",
    "SgmaTheory",
    "aclr_against_backoff",
    "aclr_db",
    "amplify",
    "band_of",
    "cubic_metric_db",
    "least_backoff_db",
    "orthogonal_vote_error",
    "pmepr_db",
    "range_m",
    "received_snr_db",
    "snr_db_for_noise",
    "spectrum",
    "subcarrier_noise_variance",
    "symbol_bodies",
    "vote_convergence_bound",
    "vote_error",
    "vote_snr_db",
    "without_silence",
]
