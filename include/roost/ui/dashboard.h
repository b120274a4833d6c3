#pragma once

#include "roost/util/files.h"

namespace roost::ui {

struct DashboardOptions {
    bool popup = false; ///< it leaves once it has attached, and has no shell behind it
    std::string client; ///< the tmux client that attaching switches; empty: the caller's
    fs::path dir;       ///< where it was opened, and so where new agents start
};

/// Runs until the person leaves. Throws if there is no terminal.
void run_dashboard(const DashboardOptions& options);

} // namespace roost::ui
