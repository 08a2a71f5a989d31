// SPDX-License-Identifier: GPL-3.0-or-later

#include <gnuradio/aircomp/fault.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace gr::aircomp {
namespace {

struct fault_list {
    /// This runs after Python has shut down, so nothing of the user's is cut short.
    ~fault_list()
    {
        if (causes.empty())
            return;
        std::fprintf(stderr, "Error: %s\n", causes.front().c_str());
        std::fflush(nullptr);
        std::_Exit(EXIT_FAILURE);
    }

    std::mutex mutex;
    std::vector<std::string> causes;
} faults;

} // namespace

void record_fault(const std::string& cause)
{
    const std::lock_guard lock(faults.mutex);
    faults.causes.push_back(cause);
}

size_t fault_count()
{
    const std::lock_guard lock(faults.mutex);
    return faults.causes.size();
}

std::vector<std::string> take_faults(size_t skip)
{
    const std::lock_guard lock(faults.mutex);
    const auto first = faults.causes.begin() + std::min(skip, faults.causes.size());
    std::vector<std::string> taken(first, faults.causes.end());
    faults.causes.erase(first, faults.causes.end());
    return taken;
}

} // namespace gr::aircomp
