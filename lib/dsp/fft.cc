// SPDX-License-Identifier: GPL-3.0-or-later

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

} // namespace

fft::fft(size_t size, direction direction) : d_in(size), d_out(size)
{
    // A measured plan, or one from the wisdom that other blocks load, would depend on timings and
    // so change the rounding from run to run. Plan without the wisdom, then give it back.
    const std::lock_guard lock(gr::fft::planner::mutex());
    const std::unique_ptr<char, void (*)(void*)> wisdom(fftwf_export_wisdom_to_string(), std::free);
    fftwf_forget_wisdom();
    d_plan.reset(fftwf_plan_dft_1d(int(size), raw(d_in.data()), raw(d_out.data()), direction,
                                   FFTW_ESTIMATE | FFTW_PRESERVE_INPUT),
                 destroy);
    fftwf_forget_wisdom();
    fftwf_import_wisdom_from_string(wisdom.get());
}

void fft::operator()(const complex* in, complex* out)
{
    if (!aligned(in)) {
        std::copy_n(in, d_in.size(), d_in.data());
        in = d_in.data();
    }
    complex* result = aligned(out) ? out : d_out.data();
    fftwf_execute_dft(d_plan.get(), raw(in), raw(result));
    if (result != out)
        std::copy_n(result, d_out.size(), out);
}

} // namespace gr::aircomp::dsp
