#pragma once

#include <memory>

#include "roost/config/settings.h"
#include "roost/util/clock.h"

namespace roost::daemon {

/// Settings by project, read again when they may be outdated. A broken config leaves the last good one in force.
class SettingsCache {
public:
    std::shared_ptr<const config::Settings> get(const fs::path& project = {});

    /// The next `get` reads the files.
    void expire();

private:
    struct Entry {
        std::shared_ptr<const config::Settings> settings;
        Time read = 0;
    };

    std::map<fs::path, Entry> m_entries;
};

} // namespace roost::daemon
