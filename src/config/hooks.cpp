#include "roost/config/hooks.h"

namespace roost::config {

Strings hook_events() {
    return {"session_start", "session_end", "turn_end", "waiting", "parked", "tree_removed"};
}

std::vector<fs::path> find_hooks(const Settings& settings, std::string_view event) {
    std::vector<fs::path> hooks;
    for (const fs::path& folder : settings.hook_dirs) {
        for (fs::path& hook : list_dir(folder / event)) {
            const std::string name = hook.filename();
            std::error_code error;
            if (!name.starts_with('.') && !name.ends_with('~') && !fs::is_directory(hook, error)) {
                hooks.push_back(std::move(hook));
            }
        }
    }
    std::ranges::stable_sort(hooks, {}, [](const fs::path& hook) { return hook.filename().native(); });
    return hooks;
}

bool is_sync_hook(const fs::path& hook) {
    return hook.filename().native().starts_with("sync-");
}

} // namespace roost::config
