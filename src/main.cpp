#include <csignal>

#include "roost/cli/dispatch.h"

int main(int argc, char** argv) {
    // A reader that has gone is an error to handle where it occurs, never a reason to die half-way.
    std::signal(SIGPIPE, SIG_IGN);
    return roost::cli::dispatch({argv + 1, argv + argc});
}
