// SPDX-License-Identifier: GPL-3.0-or-later

// The rays of Clarke's model, a path in each lane, plain enough for the compiler to vectorise.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/rays.cc"
#include <hwy/foreach_target.h>

#include "kernels.h"

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

void advance_rays(double* HWY_RESTRICT phasors,
                  const double* HWY_RESTRICT turns,
                  size_t rays,
                  double* HWY_RESTRICT sums)
{
    constexpr size_t row = 2 * ray_paths;
    double total[row] = {};
    for (size_t ray = 0; ray < rays; ++ray, phasors += row, turns += row)
        for (size_t real = 0; real < ray_paths; ++real) {
            const size_t imag = real + ray_paths;
            const double a = phasors[real], b = phasors[imag];
            total[real] += a;
            total[imag] += b;
            phasors[real] = a * turns[real] - b * turns[imag];
            phasors[imag] = a * turns[imag] + b * turns[real];
        }
    std::memcpy(sums, total, sizeof(total));
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(advance_rays);

void advance_rays(double* phasors, const double* turns, size_t rays, double* sums)
{
    HWY_DYNAMIC_DISPATCH(advance_rays)(phasors, turns, rays, sums);
}

} // namespace gr::aircomp::dsp::kernels
#endif
