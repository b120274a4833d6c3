#pragma once

#include <cstdio>
#include <string_view>

namespace roost {

/// Where a long answer goes: at a terminal through `$PAGER`, else `less`; otherwise straight to stdout.
/// Destroying it waits until the reader has left the pager.
class Pager {
public:
    Pager();
    Pager(const Pager&) = delete;
    Pager& operator=(const Pager&) = delete;
    ~Pager();

    /// What comes after the reader has left is dropped.
    void write(std::string_view bytes);

private:
    std::FILE* m_out = stdout;
};

} // namespace roost
