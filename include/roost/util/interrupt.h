#pragma once

namespace roost {

/// While one lives, Ctrl-C, SIGTERM and SIGHUP do not end the process: the work notices them and cleans up first.
/// A handler that was already installed is still called. Several may live at once, on any threads.
class InterruptGuard {
public:
    InterruptGuard();
    ~InterruptGuard();
    InterruptGuard(const InterruptGuard&) = delete;
    InterruptGuard& operator=(const InterruptGuard&) = delete;
};

/// Whether such a signal has come to a guard that still lives.
bool interrupted();

void throw_if_interrupted();

} // namespace roost
