#pragma once

#include "roost/remote/host.h"
#include "roost/util/console.h"

namespace roost::remote {

/// One verb to run on a host.
struct Call {
    Strings words;
    std::string input;  ///< its whole stdin, unless that is a terminal. Sent with the words, so never cut short
    std::string folder; ///< below the home folder: where it runs, if the host has that folder
    /// It changes something, so it goes on if the link drops, and what it prints is kept for the caller's return.
    bool lasting = true;

    // Which of the caller's streams are terminals. The verb gets terminals for the same ones.
    bool input_is_terminal = false;
    bool output_is_terminal = false;
    bool errors_are_terminal = false;
    int columns = 0;
};

void to_json(Json& json, const Call& call);
void from_json(const Json& json, Call& call);

/// This end of a call.
struct Caller {
    Mode mode = Mode::unattended; ///< `attended` also passes on Ctrl-C
    Console& console;

    /// Takes bytes for descriptor 1 or 2, as the host sent them. False if nobody reads them any more.
    std::function<bool(int fd, std::string_view bytes)> show;
};

struct Ending {
    int status = 0;
    std::string attach; ///< the agent that the verb wants shown to the caller, by its id on the host
};

/// Runs the verb at most once, however often the link drops and is made again.
/// Throws if the host cannot be reached, saying whether the verb may have started.
Ending call_host(const Host& host, const Call& call, const Caller& caller);

/// The folder for a `Call` made from the working directory.
std::string folder_below_home();

/// The version of the host's roost. Never prompts; throws if it cannot be had.
std::string greet_host(const Host& host);

} // namespace roost::remote
