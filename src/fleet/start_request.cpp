#include "roost/fleet/start.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

/// The longest single argument that Linux passes to a program.
constexpr std::size_t max_argument = 128 * 1024 - 1;

void check_text(const std::string& what, const std::string& text) {
    if (text.size() > max_argument) {
        throw Error(formatted("{} is too long: {} bytes, and a program's argument can hold {}", what, text.size(),
                              max_argument),
                    "Put the text in a file, and name that file in the task.");
    }
    if (!is_utf8(text) || text.find('\0') != std::string::npos) {
        throw Error(what + " is not UTF-8 text", "Convert it, for example with iconv.");
    }
}

void check_flags(const StartRequest& request) {
    const std::map<std::string_view, bool> given{{"--base", !request.base.empty()},
                                                 {"--branch", !request.branch.empty()},
                                                 {"--pr", request.pull_request != 0},
                                                 {"--fetch", request.fetch},
                                                 {"--with-changes", request.with_changes},
                                                 {"--no-worktree", request.no_worktree},
                                                 {"--exec", request.exec && !request.force_worktree},
                                                 {"--agent", !request.agent.empty()},
                                                 {"--model", !request.model.empty()},
                                                 {"arguments after --", !request.args.empty()}};
    const std::map<std::string_view, std::vector<std::string_view>> excluded{
        {"--base", {"--branch", "--pr", "--no-worktree", "--exec"}},
        {"--branch", {"--pr", "--no-worktree", "--exec"}},
        {"--pr", {"--with-changes", "--no-worktree", "--exec"}},
        {"--fetch", {"--no-worktree", "--exec"}},
        {"--with-changes", {"--no-worktree", "--exec"}},
        {"--exec", {"--agent", "--model", "arguments after --"}}};
    for (const auto& [flag, others] : excluded) {
        for (const std::string_view other : others) {
            if (given.at(flag) && given.at(other)) {
                throw Error(formatted("{} and {} cannot be used together", flag, other), "", Exit::usage);
            }
        }
    }
}

} // namespace

void check_request(const StartRequest& request) {
    check_flags(request);
    if (request.exec && trim(request.task).empty()) {
        throw Error("--exec needs a command", "For example: roost new --exec 'make test'", Exit::usage);
    }
    if (!request.name.empty()) {
        store::record_dir(request.name);
    }
    check_text("the task", request.task);
    check_text("the model's name", request.model);
    check_text("the branch's name", request.branch);
    for (const std::string& argument : request.args) {
        check_text("an argument for the agent", argument);
    }
}

} // namespace roost::fleet
