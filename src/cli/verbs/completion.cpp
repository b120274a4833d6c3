#include "roost/cli/complete.h"
#include "roost/cli/verb.h"
#include "roost/util/embedded.h"
#include "roost/util/unicode.h"

namespace roost::cli::completion_verb {

Exit print_script(const Arguments& arguments) {
    print(embedded_files().at("completions/roost." + arguments.value("SHELL")));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Print the completion script for a shell",
            .details =
                "It completes verbs, options, their values and agent ids. An installed roost needs none of this; "
                "otherwise load it from your shell's start-up file.",
            .parameters = {{"SHELL", "The shell", {"bash", "zsh", "fish"}}},
            .example = "source <(roost completion bash)\nroost completion fish | source",
            .run = print_script};
}

/// What those scripts call at each Tab.
Exit print_candidates(const Arguments& arguments) {
    const Completion completion = complete(arguments.values("--"));
    print_line(completion.shell_adds);
    for (const Candidate& candidate : completion.candidates) {
        print_line(one_line(candidate.word, 4096) + (candidate.help.empty() ? "" : "\t" + candidate.help));
    }
    return Exit::done;
}

Verb describe_complete() {
    return {.parameters = {{"-- WORDS", "The command line up to the cursor"}}, .run = print_candidates};
}

const RegisteredVerb registered({"completion", Topic::setup, describe});
const RegisteredVerb registered_complete({"complete", Topic::internal, describe_complete});

} // namespace roost::cli::completion_verb
