// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <optional>
#include <string>
#include <vector>

/// Bytes that survive noise at 0 dB, or else are known to be lost. They get a CRC-32 and the
/// convolutional code (171, 133), and each coded bit then fills two or more cells.
namespace gr::aircomp::dsp::block_code {

/// The fewest cells that hold so many bytes.
size_t cells_for(size_t bytes);

/// Each cell is +1 or -1.
std::vector<float> encode(const std::string& bytes, size_t cells);

/// `cells` are what was sent, each weighted by its channel's power, in noise.
std::optional<std::string> decode(const std::vector<float>& cells, size_t bytes);

} // namespace gr::aircomp::dsp::block_code
