#include "roost/util/login.h"

#include "roost/util/platform.h"
#include "roost/util/process.h"

namespace roost {
namespace {

/// Start-up files print things of their own.
constexpr std::string_view marker = "roost-environment:";

} // namespace

std::string user_shell() {
    return env("SHELL").empty() ? "/bin/sh" : env("SHELL");
}

std::string describe_environment() {
    return std::string(marker) + to_hex(join(to_entries(current_environment()), std::string_view("\0", 1))) + "\n";
}

Environment login_environment() {
    Environment start = current_environment();
    start["ROOST_BIN"] = platform::executable();
    const std::string shell = user_shell();
    // Most people set PATH and keys in the interactive file. It may start another shell, and csh takes -l only alone.
    for (const Strings& flags : {Strings{"-l", "-i", "-c"}, Strings{"-l", "-c"}, Strings{"-c"}}) {
        Command command{.argv = {shell}, .environment = start, .timeout = 10s, .own_session = true};
        append(command.argv, flags);
        command.argv.emplace_back(R"(exec "$ROOST_BIN" environment)");
        const std::string output = find_program(shell) ? run(command).out : "";
        if (const std::size_t found = output.rfind(marker); found != std::string::npos) {
            return from_entries(split(from_hex(trim(std::string_view(output).substr(found + marker.size()))), '\0'));
        }
    }
    return current_environment();
}

} // namespace roost
