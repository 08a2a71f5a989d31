// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;

namespace gr::aircomp::bindings {

using float_array = py::array_t<float, py::array::c_style | py::array::forcecast>;

template <typename Block>
using block_class = py::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

/// Sets a bound struct's fields from keyword arguments. The error for a wrong name or value names
/// the setting.
void assign(const py::handle& settings, const py::kwargs& changes);

template <typename Settings>
Settings with(Settings settings, const py::kwargs& changes)
{
    assign(py::cast(&settings, py::return_value_policy::reference), changes);
    return settings;
}

/// Adds memory() and set_memory(), for what a scheme carries from one round to the next.
template <typename Owner, typename... Bases>
void def_memory(py::class_<Owner, Bases...>& bound)
{
    bound.def("memory", [](const Owner& owner) {
        const std::vector<float>& memory = owner.memory();
        return float_array(memory.size(), memory.data());
    });
    bound.def("set_memory", [](Owner& owner, const float_array& memory) {
        owner.set_memory({ memory.data(), memory.data() + memory.size() });
    });
}

void bind_settings(py::module_& module);
void bind_blocks(py::module_& module);
void bind_message_block(py::module_& module);
void bind_links(py::module_& module);
void bind_radio(py::module_& module);
void bind_analysis(py::module_& module);

} // namespace gr::aircomp::bindings
