// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/fdss_shaper.h>

#include <boost/crc.hpp>

#include <cmath>

namespace gr::aircomp::dsp {
namespace {

/// FFTW has straight-line code for factors up to 13, and is several times slower on other sizes.
bool suits_fftw(size_t size)
{
    for (const size_t factor : { 2, 3, 5, 7, 11, 13 })
        while (size % factor == 0)
            size /= factor;
    return size == 1;
}

} // namespace

fdss_shaper::fdss_shaper(size_t subcarriers, const std::vector<complex>& coefficients, mode mode)
    : d_size(subcarriers), d_mode(mode),
      d_fft(subcarriers,
            mode == mode::shape ? fft::forward : fft::inverse,
            mode == mode::shape ? fft::engine::quickest : fft::engine::fftw),
      d_spectrum(subcarriers)
{
    require(coefficients.size() == subcarriers, "{} subcarriers need as many coefficients, not {}",
            subcarriers, coefficients.size());
    double energy = 0;
    for (const complex f : coefficients)
        energy += std::norm(std::complex<double>(f));
    require(energy > 0 && std::isfinite(energy),
            "the coefficients must be finite and not all zero");

    // Unit mean power is sqrt(M / energy), and the unitary transform takes the sqrt(M) back.
    for (const complex f : coefficients)
        d_weights.emplace_back(std::complex<double>(f) / std::sqrt(energy));
    boost::crc_32_type crc;
    crc.process_bytes(d_weights.data(), d_size * sizeof(complex));
    d_checksum = crc.checksum() | 1;
    if (mode == mode::match)
        for (complex& weight : d_weights)
            weight = std::conj(weight);

    // A symbol of a few votes is the sum of a few columns.
    if (d_size > kernels::max_sparse_size)
        return;
    d_most_columns = !suits_fftw(d_size) ? d_size : mode == mode::shape ? 12 : 0;
    const size_t stride = round_up(d_size, kernels::row_multiple);
    d_columns.resize(d_size * stride);
    for (size_t column = 0; column < d_size; ++column) {
        buffer unit(d_size);
        unit[column] = 1;
        transform(unit.data(), &d_columns[column * stride]);
    }
}

void fdss_shaper::apply(const complex* in, size_t symbols, complex* out)
{
    for (; symbols > 0; --symbols, in += d_size, out += d_size)
        if (d_most_columns == 0 ||
            !kernels::sparse_product(d_columns.data(), in, d_size, d_most_columns, out))
            transform(in, out);
}

void fdss_shaper::transform(const complex* in, complex* out)
{
    // The negative subcarriers come first in a symbol and last in a DFT.
    const size_t negative = d_size / 2, rest = d_size - negative;
    const complex* weights = d_weights.data();
    complex* spectrum = d_spectrum.data();
    if (d_mode == mode::shape) {
        d_fft(in, spectrum);
        kernels::multiply(spectrum + rest, weights, negative, out);
        kernels::multiply(spectrum, weights + negative, rest, out + negative);
    } else {
        kernels::multiply(in, weights, negative, spectrum + rest);
        kernels::multiply(in + negative, weights + negative, rest, spectrum);
        d_fft(spectrum, out);
    }
}

} // namespace gr::aircomp::dsp
