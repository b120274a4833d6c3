#include "roost/cli/verb.h"
#include "roost/fleet/parking.h"

namespace roost::cli::auto_park_verb {

Exit run(const Arguments& arguments) {
    fleet::park_automatically(arguments.values("ID"));
    return Exit::done;
}

const RegisteredVerb registered({"auto-park", Topic::internal,
                                 [] { return Verb{.parameters = {{"[ID...]"}}, .run = run}; }});

} // namespace roost::cli::auto_park_verb
