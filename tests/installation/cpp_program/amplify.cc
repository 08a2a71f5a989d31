// SPDX-License-Identifier: GPL-3.0-or-later
// A user's C++ flowgraph, built against the installed library by scripts/test-installation.

#include <gnuradio/aircomp/rapp_pa.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/top_block.h>

#include <cmath>
#include <cstdlib>
#include <iostream>

int main()
{
    const double saturation = 1, smoothness = 3;
    const auto source = gr::blocks::vector_source_c::make({ gr_complex(saturation) });
    const auto amplifier = gr::aircomp::rapp_pa::make(saturation, smoothness);
    const auto sink = gr::blocks::vector_sink_c::make();

    const auto flowgraph = gr::make_top_block("amplify");
    flowgraph->connect(source, 0, amplifier, 0);
    flowgraph->connect(amplifier, 0, sink, 0);
    flowgraph->run();

    const double gain = std::abs(sink->data().at(0)) / saturation;
    const double expected = std::pow(2, -1 / (2 * smoothness));
    std::cout << "Gain at saturation: " << gain << ", in theory " << expected << '\n';
    return std::abs(gain - expected) < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
