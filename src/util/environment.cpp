#include "roost/util/environment.h"

#include <cstdlib>
#include <set>
#include <unistd.h>

namespace roost {

Environment current_environment() {
    Strings entries;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        entries.emplace_back(*entry);
    }
    return from_entries(entries);
}

void replace_environment(const Environment& environment) {
    for (const auto& [name, value] : current_environment()) {
        unsetenv(name.c_str());
    }
    for (const auto& [name, value] : environment) {
        setenv(name.c_str(), value.c_str(), 1);
    }
}

std::string env(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

Strings to_entries(const Environment& environment) {
    Strings entries;
    for (const auto& [name, value] : environment) {
        entries.push_back(name + "=" + value);
    }
    return entries;
}

Environment from_entries(const Strings& entries) {
    Environment environment;
    for (const std::string& entry : entries) {
        if (const std::size_t equals = entry.find('='); equals != std::string::npos) {
            environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
        }
    }
    return environment;
}

Environment minimal_environment() {
    // clang-format off
    static const std::set<std::string_view> needed{
        "HOME", "USER", "LOGNAME", "SHELL", "PATH", "TMPDIR", "TZ", "EDITOR", "VISUAL",
        "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TERM", "TERMINFO", "TERMINFO_DIRS", "TMUX_TMPDIR",
        "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR",
        "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS",
        "SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_EXEC_PATH", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "SSL_CERT_DIR",
        "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
        "GH_HOST", "GH_CONFIG_DIR", "GITLAB_HOST", "GLAB_CONFIG_DIR",
        "ASAN_OPTIONS", "UBSAN_OPTIONS"};
    // clang-format on
    Environment environment = current_environment();
    std::erase_if(environment, [](const auto& variable) { return !needed.contains(variable.first); });
    return environment;
}

} // namespace roost
