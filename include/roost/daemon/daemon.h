#pragma once

namespace roost::daemon {

/// Runs the daemon until it has nothing to do or is told to stop. Returns at once if another is serving.
void serve();

/// Asks a running daemon to leave, and waits until it has. Agents keep running. False if none ran.
bool stop();

} // namespace roost::daemon
