// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bindings.h"

namespace gr::aircomp::bindings {

/// The text of the fault that an exception in Python becomes.
std::string describe(const py::error_already_set& error);

/// An exception of Python code on its way through C++. A block records its text, and a caller in
/// Python gets the original back.
struct python_error : std::runtime_error {
    explicit python_error(const py::error_already_set& error);
    py::error_already_set original;
};

/// A Python object that any thread may copy or drop.
std::shared_ptr<py::object> shared(py::object object);

/// Runs work that calls Python, from any thread.
template <typename Work>
auto with_gil(const Work& work)
{
    const py::gil_scoped_acquire gil;
    try {
        return work();
    } catch (const py::error_already_set& error) {
        throw python_error(error);
    }
}

template <typename Work>
auto without_gil(const Work& work)
{
    const py::gil_scoped_release released;
    return work();
}

/// An array of that shape, which takes over the vector's memory.
template <typename Vector>
py::array_t<typename Vector::value_type> to_array(Vector items, std::vector<size_t> shape)
{
    auto* owned = new Vector(std::move(items));
    const py::capsule owner(owned, [](void* vector) { delete static_cast<Vector*>(vector); });
    return py::array_t<typename Vector::value_type>(shape, owned->data(), owner);
}

} // namespace gr::aircomp::bindings
