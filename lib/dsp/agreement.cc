// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/agreement.h>

#include <cmath>
#include <numeric>

namespace gr::aircomp::dsp {

agreement::agreement(const update& update, const float* aggregate, bool of_signs)
{
    const size_t size = update.size;
    std::vector<double> sums(size), squares(of_signs ? 0 : size);
    for (size_t row = 0; row < update.devices; ++row) {
        const float* values = update.row(row);
        kernels::add_values(values, size, of_signs, sums.data());
        if (!of_signs)
            kernels::add_squares(values, size, size, squares.data());
    }
    double power = 0;
    for (size_t i = 0; i < size; ++i) {
        const double truth = sums[i] / update.devices, given = aggregate[i];
        error += of_signs ? (truth != 0) & (truth * given <= 0) : (given - truth) * (given - truth);
        possible_error += of_signs ? truth != 0 : truth * truth;
        correlation += truth * given;
        evidence += truth * truth;
        power += given * given / size;
    }
    const double values_power =
        of_signs ? 1
                 : std::accumulate(squares.begin(), squares.end(), 0.0) / (update.devices * size);
    correlation = power * values_power > 0 ? correlation / std::sqrt(power * values_power) : 0;
    evidence = values_power > 0 ? evidence / values_power : 0;
}

} // namespace gr::aircomp::dsp
