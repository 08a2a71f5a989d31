// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bindings.h"

namespace gr::aircomp::bindings {

void bind_capture(py::module_& module);

} // namespace gr::aircomp::bindings
