// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/burst.h>
#include <gnuradio/aircomp/dsp/channel_model.h>

namespace gr::aircomp::dsp {

/// Passes one device's signal after another through its channel, and adds them up.
///
/// This is overlap-save convolution that adds the spectra, so the inverse transform is paid once
/// for all devices. Its blocks lie at fixed places in the signal, whatever the chunks that bring
/// it. Under Doppler the taps are drawn at each block's ends, and the output fades linearly
/// between.
class channel_sum
{
public:
    /// The model must outlive this.
    explicit channel_sum(const channel_model& model);

    /// Samples in a block.
    size_t hop() const { return d_hop; }

    /// Samples by which the sum lags.
    size_t latency() const { return d_model.latency(); }

    /// Starts the signal of the burst's device to its antenna.
    void open(const burst& burst);

    /// Takes the signal's next samples, times `gain`.
    void push(const complex* in, size_t count, float gain);

    /// Ends the signal, and flushes `latency()` samples more.
    void close();

    /// Adds `count` samples of the sum, from sample `first` on, to `out`, and empties the sum. An
    /// open signal goes on into the new sum, so it must stand at the end of a block.
    void drain(size_t first, size_t count, complex* out);

    /// Empties the sum without reading it.
    void discard();

private:
    void finish_block();
    void update_response();
    void add_block(buffer& sums, const complex* spectrum);
    const complex* to_samples(complex* spectrum, buffer& samples);

    const channel_model& d_model;
    size_t d_history; ///< samples of the last block that the taps reach
    size_t d_size, d_hop;
    std::optional<fft> d_forward, d_inverse; ///< none for one tap, which acts on samples as well

    // The open signal.
    std::optional<device_channel> d_channel;
    float d_path_gain = 1;
    complex d_phase = 1;
    double d_offset = 0; ///< of the carrier, in cycles a sample
    double d_time = 0;   ///< of the window's first sample
    size_t d_block = 0, d_filled = 0;
    buffer d_window, d_phasors, d_response;

    buffer d_sums, d_end_sums; ///< spectra by block, through the taps at its start and at its end
    buffer d_spectrum, d_scratch;
};

} // namespace gr::aircomp::dsp
