#include "roost/util/paths.h"

#include <pwd.h>
#include <unistd.h>

#include "roost/util/environment.h"
#include "roost/util/error.h"

namespace roost {
namespace {

fs::path xdg_dir(const char* variable, const char* below_home) {
    const fs::path chosen = env(variable);
    return ((chosen.is_absolute() ? chosen : home_dir() / below_home) / "roost").lexically_normal();
}

} // namespace

fs::path home_dir() {
    if (const std::string home = env("HOME"); !home.empty()) {
        return home;
    }
    if (const passwd* user = getpwuid(getuid())) {
        return user->pw_dir;
    }
    throw Error("HOME is not set");
}

fs::path config_dir() {
    return xdg_dir("XDG_CONFIG_HOME", ".config");
}

fs::path state_dir() {
    return xdg_dir("XDG_STATE_HOME", ".local/state");
}

fs::path data_dir() {
    return xdg_dir("XDG_DATA_HOME", ".local/share");
}

fs::path run_dir() {
    return state_dir() / "run";
}

fs::path expand_home(std::string_view path) {
    if (path == "~") {
        return home_dir();
    }
    return path.starts_with("~/") ? home_dir() / path.substr(2) : fs::path(path);
}

std::string show_path(const fs::path& path) {
    const std::string home = home_dir();
    return !home.ends_with('/') && is_within(path, home) ? "~" + path.string().substr(home.size()) : path.string();
}

} // namespace roost
