#pragma once

#include <string>

namespace roost::test {

/// Tells the program that uses a sandbox what was left running in it. The tests fail; it must not throw.
void report_leak(const std::string& what);

} // namespace roost::test
