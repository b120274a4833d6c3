#include "roost/cli/complete.h"

#include <set>

#include "roost/cli/help.h"
#include "roost/cli/parse.h"
#include "roost/config/adapter.h"
#include "roost/git/git.h"
#include "roost/store/projects.h"
#include "roost/store/record.h"
#include "roost/store/status.h"
#include "roost/workspace/trash.h"

namespace roost::cli {
namespace {

using Candidates = std::vector<Candidate>;

template <class Words>
Candidates plain(const Words& words) {
    Candidates candidates;
    for (const std::string& word : words) {
        candidates.push_back({word});
    }
    return candidates;
}

template <class Map>
Candidates names_in(const Map& map, Strings names = {}) {
    for (const auto& row : map) {
        names.push_back(row.first);
    }
    return plain(std::set(names.begin(), names.end()));
}

Candidates agent_ids(const std::string& typed) {
    Candidates candidates;
    for (const std::string& id : store::record_ids()) {
        if (id.starts_with(typed)) {
            candidates.push_back({id, std::string(store::name_of(store::load_status(id).state))});
        }
    }
    return candidates;
}

Candidates trashed_ids() {
    std::set<std::string> ids;
    for (const workspace::TrashEntry& entry : workspace::list_trash()) {
        ids.insert(entry.record.id);
    }
    return plain(ids);
}

Candidates project_names() {
    std::set<std::string> names;
    for (const fs::path& project : store::known_projects()) {
        names.insert(project.filename());
    }
    return plain(names);
}

Candidates verbs() {
    Candidates candidates;
    for (const VerbRow& row : public_verbs()) {
        candidates.push_back({std::string(row.name), std::string(row.describe().summary)});
    }
    return candidates;
}

/// What a value stands for is told by the option's name, or by the placeholder in its spelling.
Completion values_of(std::string_view verb, const Parameter& parameter, const std::string& typed) {
    const Shape shape = shape_of(parameter);
    const std::string_view holder = shape.positional ? shape.name : parameter.spelling.substr(shape.name.size() + 1);
    if (!parameter.choices.empty()) {
        return {plain(parameter.choices)};
    }
    if (holder == "ID") {
        return {verb == "undo" || verb == "trash" ? trashed_ids() : agent_ids(typed)};
    }
    if (shape.name == "--to") {
        Completion targets{agent_ids(typed), "folders"};
        targets.candidates.push_back({"new", "a new tree"});
        return targets;
    }
    if (shape.name == "--agent") {
        return {names_in(config::load_settings().agents, config::builtin_adapters())};
    }
    if (shape.name == "--group") {
        return {names_in(config::load_settings().groups)};
    }
    if (shape.name == "--project" || (verb == "open" && shape.positional)) {
        return {project_names(), "folders"};
    }
    if (holder == "REF" || shape.name == "--base" || shape.name == "--branch") {
        return {plain(split(
            git::Git(".")
                .attempt({"for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes", "refs/tags"})
                .out,
            '\n'))};
    }
    if (holder == "DIR" || holder.starts_with("PATH")) {
        return {{}, "folders"};
    }
    return {{}, shape.name == "--file" || holder == "FILE" ? "files" : "words"};
}

const Parameter* option_with_value(const Verb& verb, std::string_view word) {
    const auto found = std::ranges::find_if(verb.parameters, [&](const Parameter& parameter) {
        const Shape shape = shape_of(parameter);
        return !shape.positional && shape.takes_value && shape.name == word;
    });
    return found != verb.parameters.end() ? &*found : nullptr;
}

Candidates options_of(const Verb& verb) {
    Candidates candidates{{"--help", "Show its help"}};
    for (const Parameter& parameter : verb.parameters) {
        if (const Shape shape = shape_of(parameter); !shape.positional && shape.name != "--") {
            candidates.push_back({shape.name, std::string(parameter.help)});
        }
    }
    return candidates;
}

/// The parameter that the word after `before` belongs to, if any.
const Parameter* next_parameter(const Verb& verb, const Strings& before) {
    const Parameter* open_option = nullptr;
    std::size_t positionals = 0;
    for (const std::string& word : before) {
        positionals += open_option == nullptr && !word.starts_with('-') ? 1 : 0;
        open_option = open_option == nullptr ? option_with_value(verb, word) : nullptr;
    }
    if (open_option != nullptr) {
        return open_option;
    }
    const auto found = std::ranges::find_if(verb.parameters, [&](const Parameter& parameter) {
        const Shape shape = shape_of(parameter);
        return shape.positional && (shape.repeated || positionals-- == 0);
    });
    return found != verb.parameters.end() ? &*found : nullptr;
}

Completion within_verb(const VerbRow& row, const Strings& before, const std::string& typed) {
    const Verb verb = row.describe();
    if (std::ranges::contains(before, "--")) {
        return {{}, "files"};
    }
    const std::size_t equals = typed.find('=');
    if (const Parameter* option =
            equals != std::string::npos ? option_with_value(verb, typed.substr(0, equals)) : nullptr) {
        Completion joined = values_of(row.name, *option, typed.substr(equals + 1));
        for (Candidate& candidate : joined.candidates) {
            candidate.word.insert(0, typed, 0, equals + 1);
        }
        return joined;
    }
    if (typed.starts_with('-')) {
        return {options_of(verb)};
    }
    const Parameter* parameter = next_parameter(verb, before);
    return parameter != nullptr ? values_of(row.name, *parameter, typed) : Completion{};
}

Completion after(Strings before, const std::string& typed) {
    if (before == Strings{"--host"}) {
        return {names_in(config::load_settings().hosts)};
    }
    if (!before.empty() && before.front() == "--host") {
        before.erase(before.begin(), before.begin() + 2);
    }
    if (before.empty() || before == Strings{"help"}) {
        return {typed.starts_with('-') ? plain(Strings{"--help", "--host", "--version"}) : verbs()};
    }
    const std::vector<VerbRow> rows = public_verbs();
    const auto row = std::ranges::find(rows, before.front(), &VerbRow::name);
    return row != rows.end() ? within_verb(*row, {before.begin() + 1, before.end()}, typed) : Completion{};
}

} // namespace

Completion complete(Strings words) {
    // bash splits `--name=value` into three words.
    const std::string typed = words.empty() || words.back() == "=" ? "" : words.back();
    words.resize(std::max<std::size_t>(words.size(), 1) - 1);
    std::erase(words, "=");
    Completion completion = after(std::move(words), typed);
    std::erase_if(completion.candidates, [&](const Candidate& one) { return !one.word.starts_with(typed); });
    return completion;
}

} // namespace roost::cli
