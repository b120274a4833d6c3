#pragma once

#include "support/sandbox.h"

namespace roost::test {

/// Has an idle toy agent run a shell command in its pane. `out` holds both its outputs, trimmed.
inline Outcome inside(const Sandbox& box, const std::string& id, const std::string& command) {
    box.ok({"send", id, "run: (" + command + ") </dev/null; echo \" $?\""});
    const std::string answer = box.ok({"result", id, "--timeout", "90"});
    const std::size_t space = answer.rfind(' ');
    return {.status = std::stoi(answer.substr(space + 1)),
            .out = std::string(trim(answer.substr(0, space == std::string::npos ? 0 : space)))};
}

} // namespace roost::test
