#include "roost/cli/answer.h"
#include "roost/fleet/lookup.h"

namespace roost::cli::result_verb {

Exit run(const Arguments& arguments) {
    return print_result(fleet::resolve_id(arguments.value("ID")), arguments.duration("--timeout"),
                        arguments.has("--json"));
}

Verb describe() {
    return {
        .summary = "Print an agent's answer, once its turn ends",
        .details = "After `send`, this is that turn's answer; for a command, its output. A question is printed "
                   "and exits 2. A turn that failed or was interrupted exits 1, and the time limit exits 3.",
        .parameters = {{"[ID]", id_help}, {"--timeout TIME", "Give up after this long: 90, 5m"}, {"--json", json_help}},
        .example = "roost result \"$(roost new 'Which tests are flaky?')\" --timeout 10m",
        .run = run};
}

const RegisteredVerb registered({"result", Topic::talk, describe});

} // namespace roost::cli::result_verb
