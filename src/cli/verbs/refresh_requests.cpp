#include "roost/cli/verb.h"
#include "roost/fleet/requests.h"
#include "roost/util/environment.h"
#include "roost/util/files.h"
#include "roost/util/json.h"

namespace roost::cli::refresh_requests_verb {

/// Takes the ids and credentials on stdin, where no other process can see them. Prints the ids that changed.
Exit run(const Arguments&) {
    const Json job = parse_json(read_all(0, "the job"), "the job");
    for (const auto& [name, value] : job.at("credentials").get<Environment>()) {
        setenv(name.c_str(), value.c_str(), 1);
    }
    const fleet::RequestRefresh refresh = fleet::refresh_requests(job.at("ids").get<Strings>());
    std::ranges::for_each(refresh.changed, print_line);
    if (!refresh.problem.empty()) {
        throw Error(refresh.problem);
    }
    return Exit::done;
}

Verb describe() {
    return {.run = run};
}

const RegisteredVerb registered({"refresh-requests", Topic::internal, describe});

} // namespace roost::cli::refresh_requests_verb
