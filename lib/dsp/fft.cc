// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "kernels/transform.h"
#include <gnuradio/aircomp/dsp/fft.h>
#include <gnuradio/fft/fft.h>

#include <fftw3.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace gr::aircomp::dsp {
namespace {

fftwf_complex* raw(const complex* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<complex*>(samples));
}

bool aligned(const complex* samples)
{
    return fftwf_alignment_of(*raw(samples)) == 0;
}

void destroy(fftwf_plan plan)
{
    const std::lock_guard lock(gr::fft::planner::mutex());
    fftwf_destroy_plan(plan);
}

std::shared_ptr<fftwf_plan_s>
plan(fftwf_iodim transform, fftwf_iodim repeats, buffer& in, buffer& out, int direction)
{
    // A measured plan, or one from the wisdom that other blocks load, would depend on timings and
    // so change the rounding from run to run. Plan without the wisdom, then give it back.
    const std::lock_guard lock(gr::fft::planner::mutex());
    const std::unique_ptr<char, void (*)(void*)> wisdom(fftwf_export_wisdom_to_string(), std::free);
    fftwf_forget_wisdom();
    const fftwf_plan made =
        fftwf_plan_guru_dft(1, &transform, 1, &repeats, raw(in.data()), raw(out.data()), direction,
                            FFTW_ESTIMATE | FFTW_PRESERVE_INPUT);
    fftwf_forget_wisdom();
    fftwf_import_wisdom_from_string(wisdom.get());
    return { made, destroy };
}

/// FFTW has straight-line code up to 16 points. Unless a size is a multiple of 4, its guess misses
/// the split into two such factors, which takes 54 points from 100 ns to 57. Returns the lesser,
/// or 1.
int quick_factor(int size)
{
    if (size > 32 && size % 4 != 0)
        for (int factor = int(std::sqrt(size)); size <= 16 * factor; --factor)
            if (size % factor == 0)
                return factor;
    return 1;
}

buffer kernel_twiddles(size_t size, int direction)
{
    const size_t rows = kernels::transform_rows(size);
    buffer twiddles(rows > 0 ? 2 * size : 0);
    for (size_t i = 0; i < twiddles.size() / 2; ++i) {
        const size_t columns = size / rows, product = (i / columns) * (i % columns);
        const complex root(phasor(direction * double(product) / size));
        twiddles[i] = { root.real(), root.real() };
        twiddles[size + i] = { -root.imag(), root.imag() };
    }
    return twiddles;
}

} // namespace

fft::fft(size_t size, direction direction, engine engine)
    : d_direction(direction),
      d_kernel_twiddles(engine == engine::fftw ? buffer() : kernel_twiddles(size, direction)),
      d_in(size), d_out(size)
{
    const int rows = quick_factor(int(size)), columns = int(size) / rows;
    if (rows > 1) {
        d_first_pass = plan({ rows, columns, 1 }, { columns, 1, rows }, d_in, d_out, direction);
        d_between.resize(size);
        for (int column = 0; column < columns; ++column)
            for (int row = 0; row < rows; ++row)
                d_twiddles.emplace_back(phasor(double(direction * row * column) / size));
    }
    d_last_pass = plan({ columns, rows, rows }, { rows, 1, 1 }, d_in, d_out, direction);
}

void fft::operator()(const complex* in, complex* out)
{
    if (!d_kernel_twiddles.empty() &&
        kernels::transform_points(in, d_in.size(), d_kernel_twiddles.data(), d_direction, out))
        return;
    if (!aligned(in)) {
        std::copy_n(in, d_in.size(), d_in.data());
        in = d_in.data();
    }
    if (d_first_pass) {
        fftwf_execute_dft(d_first_pass.get(), raw(in), raw(d_between.data()));
        kernels::multiply(d_between.data(), d_twiddles.data(), d_between.size(), d_between.data());
        in = d_between.data();
    }
    complex* result = aligned(out) ? out : d_out.data();
    fftwf_execute_dft(d_last_pass.get(), raw(in), raw(result));
    if (result != out)
        std::copy_n(result, d_out.size(), out);
}

} // namespace gr::aircomp::dsp
