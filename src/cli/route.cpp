#include "roost/cli/route.h"

#include <set>

#include "roost/cli/forward.h"
#include "roost/cli/parse.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/remote.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"

namespace roost::cli {
namespace {

const std::string here(remote::this_machine);

/// Takes `--host NAME` off the front; empty if it is not there.
std::string take_host_option(Strings& words) {
    const bool joined = !words.empty() && words[0].starts_with("--host=");
    if (!joined && (words.empty() || words[0] != "--host")) {
        return {};
    }
    std::string name = joined ? words[0].substr(words[0].find('=') + 1) : (words.size() > 1 ? words[1] : "");
    if (name.empty()) {
        throw Error("--host needs a name", "Usage: roost --host NAME VERB [ARGUMENTS]", Exit::usage);
    }
    words.erase(words.begin(), words.begin() + (joined ? 1 : 2));
    return name;
}

/// The arguments that name agents, in the order of the verb's parameters. None if it would refuse these words.
Strings named_agents(const VerbRow& row, const Strings& words) {
    const Verb verb = row.describe();
    Strings ids;
    try {
        const auto arguments = parse_arguments(row.name, verb, {words.begin() + 1, words.end()});
        for (const Parameter& parameter : verb.parameters) {
            if (const std::string name = shape_of(parameter).name;
                arguments && (name == "ID" || parameter.spelling.ends_with(" ID"))) {
                append(ids, arguments->values(name));
            }
        }
        // A target may also be a path, or a bare id that is on the host of the other one.
        if (const std::string target = arguments ? arguments->value("--to") : ""; target.find(':') < target.find('/')) {
            ids.push_back(target);
        }
    } catch (const Error&) {
        // Whoever runs the verb will say what is wrong.
    }
    return ids;
}

/// Each id loses its host once, since the same text may follow as a task or a turn.
void drop_hosts(Strings& words, const Strings& ids) {
    for (const std::string& id : ids) {
        const auto agent = fleet::split_remote_id(id);
        const auto word = std::ranges::find_if(words, [&](const std::string& text) {
            return text == id || (text.starts_with("--") && text.ends_with("=" + id));
        });
        if (agent && word != words.end()) {
            word->replace(word->size() - id.size(), id.size(), agent->id);
        }
    }
}

/// Spares most commands a second reading of the config, and a mistake in it that they would not meet.
bool may_set_host_key() {
    constexpr std::size_t max_config = 1 << 20;
    const Strings lines = split(read_file_if_present(config::user_config_file(), max_config).value_or(""), '\n');
    return std::ranges::any_of(lines, [](std::string_view line) {
        const std::string_view key = line.substr(0, line.find_first_of("=[#"));
        return key.contains("host");
    });
}

/// The `host` key, where it applies. Verbs about this machine's own tmux, daemon and set-up stay, and so does
/// whatever an agent or a hook runs. A program may call `emit` for an agent from outside its pane.
std::string default_host(const VerbRow* row, const Strings& words) {
    if (row == nullptr ||
        std::ranges::contains(Strings{"dashboard", "statusline", "daemon", "doctor", "completion", "emit"},
                              row->name)) {
        return here;
    }
    if (!may_set_host_key() || !fleet::calling_agent().empty() || std::ranges::contains(words, "--help") ||
        (row->name == "attach" && named_agents(*row, words).empty())) {
        return here;
    }
    const std::string name = config::load_settings().host;
    return name.empty() ? here : name;
}

/// The hosts that the command line concerns, by `--host`, by its ids, or failing both by default.
std::set<std::string> hosts_of(const std::string& option, const Strings& ids, const VerbRow* row,
                               const Strings& words) {
    std::set<std::string> hosts;
    for (const std::string& id : ids) {
        const auto agent = fleet::split_remote_id(id);
        if (agent && (agent->host.empty() || agent->id.empty())) {
            throw Error(formatted("\"{}\" names no agent", id), "Write HOST:ID, as `roost ls` shows it.", Exit::usage);
        }
        if (agent || option.empty()) {
            hosts.insert(agent ? agent->host : default_host(row, words));
        }
    }
    if (!option.empty() || hosts.empty()) {
        hosts.insert(option.empty() ? default_host(row, words) : option);
    }
    return hosts;
}

/// `wait` can watch several machines at once, through the daemon's streams. It knows agents by the names of `ls`.
void name_as_listed(Strings& words, const Strings& ids, const std::string& usual_host) {
    for (const std::string& id : ids) {
        const fleet::RemoteId agent = fleet::split_remote_id(id).value_or(fleet::RemoteId{usual_host, id});
        std::ranges::replace(words.begin() + 1, words.end(), id,
                             agent.host == here ? agent.id : agent.host + ":" + agent.id);
    }
}

bool is_listed(const std::string& id) {
    return std::ranges::any_of(ipc::list_agents(),
                               [&](const store::AgentView& agent) { return agent.id.starts_with(id); });
}

} // namespace

std::optional<int> route_to_host(Strings& words) {
    const std::string option = take_host_option(words);
    const VerbRow* row = words.empty() ? nullptr : find_verb_row(words[0]);
    if (row != nullptr && row->topic == Topic::internal) {
        if (!option.empty() && option != here) {
            throw Error(formatted("{} works only on the machine that it is run on", row->name),
                        formatted("Run it on {} itself.", option), Exit::usage);
        }
        return std::nullopt;
    }
    const bool has_colon = std::ranges::any_of(words, [](const std::string& word) { return word.contains(":"); });
    const Strings ids = row != nullptr && has_colon ? named_agents(*row, words) : Strings{};
    const std::set<std::string> hosts = hosts_of(option, ids, row, words);
    if (hosts.size() > 1) {
        if (words[0] != "wait" || !option.empty()) {
            throw Error(formatted("{} works on one host at a time, and was given {}", words[0],
                                  join({hosts.begin(), hosts.end()}, " and ")),
                        "Run it once for each.", Exit::usage);
        }
        name_as_listed(words, ids, default_host(row, words));
        return std::nullopt;
    }
    const Strings given = words;
    drop_hosts(words, ids);
    if (*hosts.begin() == here) {
        return std::nullopt;
    }
    const remote::Host host = remote::find_host(config::load_settings(), *hosts.begin());
    try {
        return forward(host, words, words != given);
    } catch (const Error& error) {
        if (words == given || words[0] != "status" || !is_listed(ids.at(0))) {
            throw;
        }
        terminal_console().warn(formatted("{}; this is its last known state", error.what()));
        words = given;
        return std::nullopt;
    }
}

} // namespace roost::cli
