#include "roost/util/interrupt.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include "roost/util/error.h"

namespace roost {
namespace {

constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

std::mutex mutex;
int guards = 0;
std::array<struct sigaction, NSIG> outer_actions;
std::atomic<bool> signalled = false;

void on_signal(int signal) {
    signalled = true;
    if (const auto outer = outer_actions[signal].sa_handler; outer != SIG_DFL) {
        outer(signal);
    }
}

} // namespace

InterruptGuard::InterruptGuard() {
    const std::lock_guard lock(mutex);
    if (guards++ > 0) {
        return;
    }
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (const int signal : signals) {
        sigaction(signal, nullptr, &outer_actions[signal]);
        if (outer_actions[signal].sa_handler != SIG_IGN) {
            sigaction(signal, &action, nullptr);
        }
    }
}

InterruptGuard::~InterruptGuard() {
    const std::lock_guard lock(mutex);
    if (--guards > 0) {
        return;
    }
    for (const int signal : signals) {
        sigaction(signal, &outer_actions[signal], nullptr);
    }
    signalled = false;
}

bool interrupted() {
    return signalled;
}

void throw_if_interrupted() {
    if (interrupted()) {
        throw Error("interrupted");
    }
}

} // namespace roost
