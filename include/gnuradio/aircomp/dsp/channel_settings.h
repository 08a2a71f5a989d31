// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::aircomp::dsp {

/// Snapshots of real channels, as the gains of paths at fixed delays, with unit mean power.
struct measured_channels {
    std::vector<double> delays_s;
    size_t antennas = 1; ///< that one snapshot covers: 1, or all of the receiver's
    std::vector<std::complex<float>> gains; ///< by snapshot, antenna and path
    double mean_magnitude = 1;              ///< of the responses
    bool keeps_phases = false;              ///< if not, each draw is turned at random
};

/// What the air does to each device's signal. Impairments are off unless set.
struct channel_settings {
    /// awgn, flat (Rayleigh), rician, epa, eva, etu, tdl-a to tdl-e, custom or measured. All have
    /// unit mean power.
    std::string channel = "epa";
    double rician_k = 4;                  ///< of rician: direct over scattered power
    std::optional<double> delay_spread_s; ///< of a TDL channel; by default 100 ns
    std::shared_ptr<const measured_channels> measured;
    std::vector<double> delays_s;  ///< of custom
    std::vector<double> powers_db; ///< of custom, one for each delay

    /// A device's mean received power at the reference distance, over the noise power in a
    /// bandwidth of sample_rate. None, or infinity, for no noise.
    std::optional<double> snr_db = 20;

    std::string fading = "block";  ///< block: drawn anew each round; static: drawn once
    double fading_correlation = 0; ///< of block fading: between one round's gains and the next's
    double doppler_hz = 0;         ///< above 0 the paths move within a round, by Clarke's model

    std::vector<double> timing_error_s;    ///< late if positive; one for all devices, or one each
    double timing_jitter_s = 0;            ///< adds up to this either way, drawn each round
    std::vector<double> carrier_offset_hz; ///< one for all devices, or one each
    double carrier_spread_hz = 0;          ///< adds up to this either way, drawn once a device

    std::vector<double> distances_m; ///< one for each device; none for no path loss
    double reference_distance_m = 10;
    double path_loss_exponent = 4; ///< alpha

    double shadowing_db = 0;           ///< deviation of each device's log-normal gain
    bool shadowing_each_round = false; ///< if not, it is drawn once a device

    int antennas = 1; ///< of the receiver, each with fading and noise of its own

    double csi_error = 0;         ///< variance of the error of each subcarrier's estimate
    double csi_age_s = 0;         ///< how long before the round the channel was estimated
    bool csi_sees_jitter = false; ///< if not, the jitter arises after the channel was estimated
};

} // namespace gr::aircomp::dsp
