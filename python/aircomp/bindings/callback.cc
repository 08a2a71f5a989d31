// SPDX-License-Identifier: GPL-3.0-or-later

#include "callback.h"

namespace gr::aircomp::bindings {
std::string describe(const py::error_already_set& error)
{
    const py::object trace = error.trace() ? error.trace() : py::none();
    return py::module_::import("gnuradio.aircomp.runtime.errors")
        .attr("describe")(error.value(), trace)
        .cast<std::string>();
}

python_error::python_error(const py::error_already_set& error)
    : std::runtime_error(describe(error)), original(error)
{
}

std::shared_ptr<py::object> shared(py::object object)
{
    return { new py::object(std::move(object)), [](py::object* held) {
                if (!Py_IsInitialized())
                    return;
                const py::gil_scoped_acquire gil;
                delete held;
            } };
}

void bind_callbacks()
{
    py::register_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(thrown);
        } catch (python_error& error) {
            error.original.restore();
        }
    });
}

} // namespace gr::aircomp::bindings
