#include "roost/cli/verb.h"
#include "roost/util/process.h"

namespace roost::cli::notify_desktop_verb {

Exit run(const Arguments& /*arguments*/) {
    // Notification daemons read the body as markup.
    const std::string body = replace_all(replace_all(read_all(0, "the notice"), "&", "&amp;"), "<", "&lt;");
    exec({.argv = {"notify-send", "--app-name=roost", "--", "roost", body}});
}

const RegisteredVerb registered({"notify-desktop", Topic::internal, [] { return Verb{.run = run}; }});

} // namespace roost::cli::notify_desktop_verb
