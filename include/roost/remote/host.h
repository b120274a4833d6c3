#pragma once

#include "roost/config/settings.h"
#include "roost/util/error.h"
#include "roost/util/json_fwd.h"
#include "roost/util/process.h"

namespace roost::remote {

/// Stands for this machine wherever a host's name can stand.
inline constexpr std::string_view this_machine = "local";

struct Host {
    std::string name;
    Strings ssh;
    std::string roost;

    bool operator==(const Host&) const = default;
};

/// Each `[hosts.NAME]`, and the `host` key's if it has no table.
std::vector<Host> configured_hosts(const config::Settings& settings);

/// Throws, with a suggestion, for a name that is not configured.
Host find_host(const config::Settings& settings, const std::string& name);

enum class Mode {
    unattended, ///< fails where ssh would prompt
    attended,   ///< ssh may ask for a password at the terminal
    terminal,   ///< the host gets a terminal, and ours shows it
};

/// Runs `roost WORDS...` on the host. The words pass through its login shell, so they must mean nothing to any shell.
Command ssh_command(const Host& host, Mode mode, const Strings& words);

/// Returns the version of the host's roost. Throws if the two cannot talk.
std::string check_greeting(const Host& host, const Json& greeting);

/// Why ssh ended without a greeting, from its exit status and its stderr.
Error explain_failure(const Host& host, int status, std::string_view errors);

/// For what `FrameReader` refused, or a host that stays silent.
Error link_failure(const Host& host, const std::string& cause);

} // namespace roost::remote
