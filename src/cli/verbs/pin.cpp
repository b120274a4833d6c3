#include "roost/cli/verb.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/lookup.h"

namespace roost::cli {
namespace {

template <bool pinned>
Exit run(const Arguments& arguments) {
    const std::string id = fleet::resolve_id(arguments.value("ID"));
    fleet::set_pinned(id, pinned);
    terminal_console().note((pinned ? "pinned " : "unpinned ") + id);
    return Exit::done;
}

Verb pin() {
    return {.summary = "Keep an agent from being swept, or parked unasked",
            .parameters = {{"[ID]", id_help}},
            .example = "roost pin fix-login",
            .run = run<true>};
}

Verb unpin() {
    return {.summary = "Take back a pin",
            .parameters = {{"[ID]", id_help}},
            .example = "roost unpin fix-login",
            .run = run<false>};
}

const RegisteredVerb pin_verb({"pin", Topic::talk, pin});
const RegisteredVerb unpin_verb({"unpin", Topic::talk, unpin});

} // namespace
} // namespace roost::cli
