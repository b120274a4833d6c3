#include "roost/cli/reference.h"

#include "roost/cli/verb.h"

namespace roost::cli::reference_verb {

Exit run(const Arguments& arguments) {
    const std::string page = arguments.value("PAGE");
    print(page == "man" ? man_page() : (page == "commands" ? commands_page() : config_page()));
    return Exit::done;
}

Verb describe() {
    return {.parameters = {{"PAGE", "The page to print", {"man", "commands", "config"}}}, .run = run};
}

const RegisteredVerb registered({"reference", Topic::internal, describe});

} // namespace roost::cli::reference_verb
