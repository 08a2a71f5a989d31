// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/gain_report.h>
#include <gnuradio/aircomp/dsp/mapper.h>
#include <gnuradio/aircomp/dsp/vote_alphabet.h>

namespace gr::aircomp::dsp {

/// Draws the codes (see vote_alphabet) for the signs of `given` of a device's values, which stand
/// at positions from `first` on. A zero gets a random sign, as do the further codes up to `count`.
void draw_signs(const update& update,
                uint64_t seed,
                size_t device,
                size_t first,
                const float* values,
                size_t given,
                size_t count,
                uint8_t* codes);

/// Puts each vote in one of two bins, as a QPSK phasor. To its plan, each slot is a value.
class vote_mapper final : public mapper
{
public:
    vote_mapper(const waveform& waveform, const vote_settings& settings);

    const vote_settings& settings() const { return d_settings; }
    const vote_alphabet& alphabet() const { return d_alphabet; }

    /// The report's scale is the bound of dithered values.
    gain_report start_round(const update& update);

    /// The codes of a device's slots in this round, which map() has the alphabet place.
    void draw(size_t device, size_t first_slot, size_t count, uint8_t* codes) const;

    void map(size_t device, size_t first_slot, size_t symbols, complex* out) const override;
    size_t values_per_symbol() const override { return d_alphabet.layout().votes; }
    double power(size_t device) const override;
    std::string signature() const override { return d_settings.signature(d_alphabet.layout()); }

private:
    std::vector<float> fill_slots(size_t device, size_t first_slot, size_t count) const;

    waveform d_waveform;
    vote_settings d_settings;
    vote_alphabet d_alphabet;
    float d_bound = 0;
    std::vector<double> d_powers; ///< by row, if devices may abstain
};

} // namespace gr::aircomp::dsp
