// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/rapp.h>

namespace gr::aircomp::dsp {

rapp::rapp(double saturation, double smoothness)
    : d_saturation(saturation), d_smoothness(smoothness)
{
    require_within("saturation", saturation, 1e-6, 1e6);
    require_within("smoothness", smoothness, 0.1, 1e6);
}

void rapp::apply(const complex* in, size_t count, complex* out, float drive) const
{
    kernels::rapp(in, drive, float(d_saturation), float(d_smoothness), count, out);
}

} // namespace gr::aircomp::dsp
