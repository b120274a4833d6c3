#pragma once

#include <memory>
#include <optional>
#include <string>

namespace roost {

/// A POSIX extended regular expression over rows of text: `^` and `$` match at each row, `.` stops at its end, and
/// `\n` stands for the break between two. An empty pattern matches nothing. Cheap to copy.
class Pattern {
public:
    Pattern() = default;

    /// Throws with the reason if the pattern is malformed.
    explicit Pattern(const std::string& source);

    explicit operator bool() const { return m_compiled != nullptr; }

    bool matches(const std::string& text) const;

    /// What the first group matched, or all of the match if there is no group.
    std::optional<std::string> find(const std::string& text) const;

private:
    struct Compiled;
    std::shared_ptr<const Compiled> m_compiled;
};

} // namespace roost
