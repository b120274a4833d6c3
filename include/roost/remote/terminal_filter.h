#pragma once

#include <string>
#include <string_view>

namespace roost::remote {

/// Makes what a host prints safe at a terminal. Beyond printable text it lets through only what roost's own output
/// uses: colours, and the carriage return and erasure of a progress line.
class TerminalFilter {
public:
    explicit TerminalFilter(bool colours) : m_colours(colours) {}

    /// A character or sequence that the chunk ends within is held back for the next.
    std::string pass(std::string_view chunk);

    /// What is still held back, and the end of a colour that was left on.
    std::string finish();

private:
    bool m_colours;
    bool m_coloured = false;
    std::string m_held;
};

} // namespace roost::remote
