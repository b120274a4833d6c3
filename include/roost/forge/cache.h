#pragma once

#include "roost/forge/forge.h"

namespace roost::forge {

/// What the forge last said about one branch, or one request's number.
struct Finding {
    Time asked = 0;
    std::vector<Request> requests;
};

/// One repository's findings. It holds a lock, so that callers who come together cause one query.
class Cache {
public:
    explicit Cache(const fs::path& project);

    Finding& of(const Subject& subject);
    void save();

private:
    fs::path m_file;
    FileLock m_lock;
    std::map<std::string, Finding> m_findings;
};

} // namespace roost::forge
