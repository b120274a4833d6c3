#include "roost/daemon/settings_cache.h"

#include "roost/util/error.h"

namespace roost::daemon {

std::shared_ptr<const config::Settings> SettingsCache::get(const fs::path& project) {
    constexpr Time fresh_for = 2000;
    Entry& entry = m_entries[project];
    if (!entry.settings || std::abs(now() - entry.read) > fresh_for) {
        entry.read = now();
        try {
            entry.settings = std::make_shared<config::Settings>(config::load_settings(project));
        } catch (const std::exception&) {
            // Commands report the mistake. With no good config yet, do nothing that the user may have turned off.
            if (!entry.settings) {
                entry.settings = std::make_shared<config::Settings>(
                    config::Settings{.spares = 0, .retention_days = 0, .park_after = 0, .control_mode = "never"});
            }
        }
    }
    return entry.settings;
}

void SettingsCache::expire() {
    for (auto& [project, entry] : m_entries) {
        entry.read = 0;
    }
}

} // namespace roost::daemon
