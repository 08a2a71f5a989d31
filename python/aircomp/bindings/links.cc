// SPDX-License-Identifier: GPL-3.0-or-later

// The links release the GIL and are not thread-safe; aircomp.Link holds the lock.

#include "bindings.h"
#include <gnuradio/aircomp/dsp/agreement.h>
#include <gnuradio/aircomp/dsp/analog_link.h>
#include <gnuradio/aircomp/dsp/vote_link.h>

#include <boost/thread/thread.hpp>

namespace gr::aircomp::bindings {
namespace {

using namespace pybind11::literals;

dsp::update as_update(const float_array& values, uint64_t round)
{
    return { round, 0, size_t(values.shape(0)), size_t(values.shape(1)), values.data() };
}

/// Lets Ctrl-C, or stopping the flowgraph that calls the link, end a long round.
void poll()
{
    const py::gil_scoped_acquire gil;
    if (boost::this_thread::interruption_requested())
        PyErr_SetString(PyExc_InterruptedError, "the flowgraph is stopping");
    if (PyErr_Occurred() || PyErr_CheckSignals() != 0)
        throw py::error_already_set();
}

template <typename Link, typename Scheme>
std::unique_ptr<Link> make_link(dsp::link_settings settings, const Scheme& scheme, bool option)
{
    settings.poll = poll;
    return std::make_unique<Link>(settings, scheme, option);
}

template <typename Work>
auto without_gil(const Work& work)
{
    const py::gil_scoped_release released;
    return work();
}

template <typename Link>
py::class_<Link> link_class(py::module_& module, const char* name)
{
    return py::class_<Link>(module, name)
        .def("retune", &Link::retune, "channel"_a, "power"_a)
        .def_property_readonly("method", &Link::method)
        .def_property_readonly("values_per_symbol", &Link::values_per_symbol)
        .def("transmit", [](Link& link, const float_array& values, uint64_t round, size_t device) {
            const dsp::update update = as_update(values, round);
            const auto samples = without_gil([&] { return link.transmit(update, device); });
            return py::array_t<dsp::complex>(samples.size(), samples.data());
        });
}

} // namespace

void bind_links(py::module_& module)
{
    py::class_<dsp::agreement>(module, "Agreement")
        .def(py::init([](const float_array& values, const float_array& aggregate, bool of_signs) {
            if (values.ndim() != 2 || aggregate.size() != values.shape(1))
                throw py::value_error("the aggregate doesn't have the updates' length");
            return dsp::agreement(as_update(values, 0), aggregate.data(), of_signs);
        }))
        .def_readonly("error", &dsp::agreement::error)
        .def_readonly("possible_error", &dsp::agreement::possible_error)
        .def_readonly("correlation", &dsp::agreement::correlation)
        .def_readonly("evidence", &dsp::agreement::evidence);

    module.def("most_phase_draws", &dsp::vote_alphabet::most_phase_draws, "waveform"_a);

    // Both run() methods return (aggregate, energies, airtime_s, energy), and votes add `void`.
    link_class<dsp::vote_link>(module, "VoteLink")
        .def(py::init(&make_link<dsp::vote_link, dsp::vote_settings>))
        .def("run", [](dsp::vote_link& link, const float_array& values, uint64_t round) {
            const dsp::update update = as_update(values, round);
            float_array votes(update.size), energies({ update.size, size_t{ 2 } });
            float *vote_data = votes.mutable_data(), *energy_data = energies.mutable_data();
            const auto cost = without_gil([&] { return link.run(update, vote_data, energy_data); });
            return py::make_tuple(votes, energies, cost.airtime_s, cost.energy, cost.is_void);
        });

    auto analog = link_class<dsp::analog_link>(module, "AnalogLink");
    def_memory(analog);
    analog.def(py::init(&make_link<dsp::analog_link, dsp::analog_settings>))
        .def("run", [](dsp::analog_link& link, const float_array& values, uint64_t round) {
            const dsp::update update = as_update(values, round);
            float_array estimate(update.size);
            float* data = estimate.mutable_data();
            const auto cost = without_gil([&] { return link.run(update, data); });
            return py::make_tuple(estimate, py::none(), cost.airtime_s, cost.energy);
        });
}

} // namespace gr::aircomp::bindings
