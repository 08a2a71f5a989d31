// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/analog_settings.h>
#include <gnuradio/aircomp/dsp/channel_model.h>
#include <gnuradio/aircomp/dsp/mapper.h>

#include <functional>

namespace gr::aircomp::dsp {

/// Puts values on subcarriers, pre-corrected so that the channel adds them coherently.
class analog_mapper final : public mapper
{
public:
    analog_mapper(const waveform& waveform, const analog_settings& settings);

    bool needs_csi() const { return d_settings.precorrection != "none"; }

    /// `csi` is ignored unless needs_csi().
    gain_report start_round(const update& update, const channel_state& csi);

    void map(size_t device, size_t first_value, size_t symbols, complex* out) const override;
    size_t values_per_symbol() const override
    {
        return d_width * d_settings.values_per_subcarrier();
    }
    double power(size_t device) const override { return d_powers[device - d_update.first_device]; }
    std::string signature() const override { return d_settings.signature(); }

    /// For real values and a linear path, whose response path(device, out) writes: adds the real
    /// part of what map() would deliver for all of a burst's devices. The matched filter reads no
    /// other.
    void add_in_phase(const burst& burst,
                      const std::function<void(size_t, complex*)>& path,
                      complex* sums) const;

    /// What error_memory holds back for the next round, in the update's shape; empty before the
    /// first.
    const std::vector<float>& memory() const { return d_memory; }
    void set_memory(std::vector<float> memory) { d_memory = std::move(memory); }

private:
    void check(const update& update, const channel_state& csi) const;
    void find_weights(const channel_state& csi);
    void apply_memory();
    double find_powers();
    gain_report describe_gains(const channel_state& csi, bool remembers);
    size_t period(size_t values) const;
    double unscaled_power(size_t row, std::vector<double>& squares) const;

    waveform d_waveform;
    analog_settings d_settings;
    size_t d_width;
    std::vector<complex> d_weights; ///< a row for each device: pre-correction and common gain
    std::vector<double> d_powers;
    std::vector<float> d_memory, d_corrected; ///< the latter is the update as it is sent
    std::optional<std::pair<fading_statistics, fading_statistics::inversion>> d_inversion;
};

} // namespace gr::aircomp::dsp
