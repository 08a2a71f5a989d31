// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/aircomp/burst_to_pdu.h>
#include <gnuradio/aircomp/dsp/front_end.h>
#include <gnuradio/aircomp/dsp/retuning.h>
#include <gnuradio/aircomp/pdu_to_burst.h>
#include <gnuradio/aircomp/timed_capture.h>

namespace gr::aircomp::bindings {
namespace {

using namespace pybind11::literals;

using sample_array = py::array_t<dsp::complex, py::array::c_style | py::array::forcecast>;

/// An argument that is changed in place, and so must not be converted.
using samples_in_place = py::array_t<dsp::complex, py::array::c_style>;

void bind_radio_blocks(py::module_& module)
{
    using search = dsp::window_cutter::search;
    py::class_<search>(module, "BeaconSearch")
        .def(py::init([](size_t period, size_t repeats, size_t before, size_t after) {
                 return search{ { period, repeats }, before, after };
             }),
             "period"_a, "repeats"_a, "before"_a, "after"_a);

    block_class<timed_capture>(module, "timed_capture", "Cuts windows by a radio's clock.")
        .def(py::init(&timed_capture::make), "sample_rate"_a, "tick_samples"_a,
             "search"_a = py::none(), "antennas"_a = 1);
    block_class<pdu_to_burst>(module, "pdu_to_burst", "PDUs to tagged samples.")
        .def(py::init(&pdu_to_burst::make));
    block_class<burst_to_pdu>(module, "burst_to_pdu", "Tagged samples to PDUs.")
        .def(py::init(&burst_to_pdu::make), "length_key"_a = "aircomp_burst");

    module.def("to_c32vector", [](const sample_array& samples) {
        return pmt::init_c32vector(samples.size(), samples.data());
    });
    module.def("from_c32vector", [](const pmt::pmt_t& vector) {
        size_t count = pmt::length(vector);
        const dsp::complex* samples = count > 0 ? pmt::c32vector_elements(vector, count) : nullptr;
        return sample_array(count, samples, py::cast(vector));
    });
}

void bind_radio_dsp(py::module_& module)
{
    module.def(
        "rotate",
        [](const sample_array& in, double offset, dsp::complex gain) {
            sample_array out(in.size());
            dsp::rotate(in.data(), in.size(), offset, gain, out.mutable_data());
            return out;
        },
        "samples"_a, "offset"_a, "gain"_a = 1);
    module.def(
        "limit",
        [](samples_in_place samples) { return dsp::limit(samples.mutable_data(), samples.size()); },
        "samples"_a.noconvert());
    module.def(
        "resample",
        [](const sample_array& in, double first, double step, size_t count) {
            sample_array out(count);
            dsp::resample(in.data(), in.size(), first, step, count, out.mutable_data());
            return out;
        },
        "samples"_a, "first"_a, "step"_a, "count"_a);

    py::class_<dsp::front_end>(module, "FrontEnd")
        .def(py::init([](const dsp::waveform& waveform, std::optional<double> snr_db, uint64_t seed,
                         float gain, dsp::complex image, dsp::complex leakage, int bits) {
                 return dsp::front_end{ { waveform, snr_db, seed }, gain, image, leakage, bits };
             }),
             "waveform"_a, "snr_db"_a, "seed"_a, "gain"_a, "image"_a, "leakage"_a, "bits"_a)
        .def(
            "apply",
            [](const dsp::front_end& self, samples_in_place samples, uint64_t position) {
                self.apply(position, samples.size(), samples.mutable_data());
            },
            "samples"_a.noconvert(), "position"_a = 0);
}

} // namespace

void bind_radio(py::module_& module)
{
    bind_radio_blocks(module);
    bind_radio_dsp(module);
}

} // namespace gr::aircomp::bindings
