#pragma once

#include <stdexcept>
#include <string>

namespace roost {

/// The exit codes of every verb.
enum class Exit { done = 0, failed = 1, blocked = 2, timed_out = 3, usage = 64 };

/// A failure to show to the user. The message names the object and the cause; the hint gives the next step.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, std::string hint = {}, Exit code = Exit::failed)
        : std::runtime_error(message), m_hint(std::move(hint)), m_code(code) {}

    const std::string& hint() const { return m_hint; }
    Exit code() const { return m_code; }

private:
    std::string m_hint;
    Exit m_code;
};

/// Throws "`what`: <the text of errno>".
[[noreturn]] void throw_errno(const std::string& what);

} // namespace roost
