// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <spdlog/fmt/fmt.h>

#include <stdexcept>
#include <string_view>

namespace gr::aircomp::dsp {

/// Throws std::invalid_argument, which is ValueError in Python, unless the condition holds.
template <typename... Args>
void require(bool condition, fmt::format_string<const Args&...> cause, const Args&... args)
{
    if (!condition)
        throw std::invalid_argument(fmt::format(cause, args...));
}

/// Requires least <= value <= most, which NaN never is.
inline void require_within(std::string_view name, double value, double least, double most)
{
    require(value >= least && value <= most, "{} must be from {:.10g} to {:.10g}, not {:.10g}",
            name, least, most, value);
}

} // namespace gr::aircomp::dsp
