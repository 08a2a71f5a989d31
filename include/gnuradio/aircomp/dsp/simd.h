// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::aircomp::dsp {

/// The instruction sets that this build and this processor share, widest first.
std::vector<std::string> simd_targets();

/// Makes the Highway kernels use one of simd_targets(), to compare them. VOLK and FFTW keep their
/// own choice. Call it while nothing runs.
void use_simd_target(const std::string& name);

} // namespace gr::aircomp::dsp
