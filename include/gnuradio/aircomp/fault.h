// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

/// GNU Radio has no way for a running block to fail its caller, so blocks leave the cause here.
/// If a fault has not been taken when the program ends, it is printed and the exit status is 1.
namespace gr::aircomp {

void record_fault(const std::string& cause);

/// How many faults are waiting to be taken.
size_t fault_count();

/// Removes and returns the faults after the first `skip`, oldest first.
std::vector<std::string> take_faults(size_t skip = 0);

} // namespace gr::aircomp
