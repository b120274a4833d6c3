#include "roost/cli/selection.h"
#include "roost/fleet/lifecycle.h"

namespace roost::cli::pin_verb {

template <bool pinned>
Exit run(const Arguments& arguments) {
    for (const std::string& id : ids_or_caller(arguments)) {
        fleet::set_pinned(id, pinned);
        terminal_console().note((pinned ? "Pinned " : "Unpinned ") + id + ".");
    }
    return Exit::done;
}

Verb pin() {
    return {.summary = "Keep an agent from being swept, or parked unasked",
            .parameters = {{"[ID...]", id_help}},
            .example = "roost pin fix-login",
            .run = run<true>};
}

Verb unpin() {
    return {.summary = "Take back a pin",
            .parameters = {{"[ID...]", id_help}},
            .example = "roost unpin fix-login",
            .run = run<false>};
}

const RegisteredVerb pin_verb({"pin", Topic::talk, pin});
const RegisteredVerb unpin_verb({"unpin", Topic::talk, unpin});

} // namespace roost::cli::pin_verb
