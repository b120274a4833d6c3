#include "roost/config/adapter.h"

#include "roost/util/embedded.h"
#include "roost/util/error.h"
#include "roost/util/login.h"
#include "roost/util/pattern.h"
#include "roost/util/process.h"

namespace roost::config {
namespace {

void check_patterns(const Value& value) {
    for (const std::string& source : value.as_strings()) {
        try {
            static_cast<void>(Pattern(source));
        } catch (const Error& error) {
            value.reject(std::string("is not a POSIX extended regular expression: ") + error.what());
        }
    }
}

template <std::map<std::string, std::string> Adapter::* field>
void read_variables(Adapter& adapter, const Value& table) {
    for (const Value& variable : table.as_table()) {
        (adapter.*field)[variable.key] = variable.as_string();
    }
}

void read_screen(Adapter& adapter, const Value& table) {
    apply_table(screen_keys(), table, adapter.screen);
}

void apply_builtin(Adapter& adapter, const std::string& name) {
    const std::string file = "agents/" + name + ".toml";
    if (const auto builtin = embedded_files().find(file); builtin != embedded_files().end()) {
        apply_table(adapter_keys(), parse_document(builtin->second, file), adapter);
    }
}

void apply_layer(Adapter& adapter, const Value& table) {
    for (const Value& value : table.as_table()) {
        if (value.key == "extends") {
            apply_builtin(adapter, value.as_string());
        } else if (value.key == "ambiguous") {
            check_patterns(value);
        } else if (value.key == "screen") {
            std::ranges::for_each(value.as_table(), check_patterns);
        }
    }
    if (std::ranges::count(table.items, "command", &Value::key) > 0) {
        adapter.untrusted.clear();
    }
    apply_table(adapter_keys(), table, adapter);
    if (adapter.command.empty()) {
        table.reject("has an empty `command`");
    }
}

} // namespace

const std::vector<Key<Adapter>>& adapter_keys() {
    using A = Adapter;
    // `apply_layer` takes `extends` before the table's other keys, wherever it stands.
    constexpr Key<A>::Reader taken_first = [](A&, const Value&) {};
    static const std::vector<Key<A>> keys{
        {"extends", taken_first, "A built-in adapter to take the other keys from.", builtin_adapters()},
        {"command", &A::command, "The program and its arguments. Without `{task}`, the task is typed at it."},
        {"resume", &A::resume, "The command that continues `{conversation}`, whose file is `{transcript}`."},
        {"fork", &A::fork, "The command that copies `{source}` or `{transcript}` to a new `{conversation}`."},
        {"untrusted", &A::untrusted, "Used in place of the built-in `command` where its trust screen will show."},
        {"options", &A::options, "Arguments for each of those commands, put before the task."},
        {"model", &A::model, "The arguments that select `{model}`."},
        {"trust", &A::trust, "The arguments that trust its tree for one launch, used with `trust = true`."},
        {"trust_store", &A::trust_store, "Whose list of trusted folders it reads.", {"claude", "codex", "gemini"}},
        {"environment", read_variables<&A::environment>, "A table of variables, each set unless the caller has it."},
        {"traffic", read_variables<&A::traffic>, "Variables that make it keep raw model traffic in `{traffic}`."},
        {"transcript", &A::transcript, "The format of its transcript.", builtin_adapters()},
        {"version", &A::version, "The version that these keys were tested with."},
        {"hooks", &A::hooks, "It reports through hooks, so `status` says when they are silent."},
        {"moves", &A::moves, "`resume` works in another directory than the conversation began in."},
        {"fork_moves", &A::fork_moves, "`fork` may be run in another directory; otherwise a fork shares its folder."},
        {"rewinds", &A::rewinds, "`fork` takes a `{transcript}` that was cut short."},
        {"ambiguous", &A::ambiguous, "A pattern for tasks that it would read as a flag or a subcommand."},
        {"bang_guard", &A::bang_guard, "Text to put before a leading `!`, which would run a shell command."},
        {"paste_limit", &A::paste_limit, "Paste line by line, in pieces of this many bytes; 0 pastes all at once."},
        {"interrupt", &A::interrupt, "The keys that stop a turn, by their tmux names."},
        {"clear", &A::clear, "The keys that empty its input box."},
        {"buttons", &A::buttons, "The labels of a question whose choices stand side by side."},
        {"free_text_keys", &A::free_text_keys, "The keys that open the field of a choice which takes words."},
        {"screen", read_screen, "A table of patterns that tell its state from its pane."},
    };
    return keys;
}

const std::vector<Key<ScreenPatterns>>& screen_keys() {
    using S = ScreenPatterns;
    static const std::vector<Key<S>> keys{
        {"input", &S::input, "Its input box is showing."},
        {"empty", &S::empty, "The box holds no draft. Faint text counts as absent."},
        {"loaded", &S::loaded, "A resumed or forked conversation is showing, for a program that draws its box first."},
        {"restarts", &S::restarts, "A question whose answer restarts the program, which then takes its turn again."},
        {"working", &S::working, "A turn is running."},
        {"background", &S::background, "A background task is running."},
        {"waiting", &S::waiting, "A question is showing. Ignored while the input box is."},
        {"interrupted", &S::interrupted, "The last turn was interrupted."},
        {"error", &S::error, "The last turn failed; the first group is the message."},
        {"subject", &S::subject, "The first group is what a question is about, such as the command."},
        {"free_text", &S::free_text, "The label of a choice that takes words."},
    };
    return keys;
}

Strings builtin_adapters() {
    return {"claude", "codex", "pi", "opencode", "gemini"};
}

Adapter find_adapter(const Settings& settings, const std::string& name) {
    Adapter adapter{.name = name, .command = {name, "{task}"}};
    if (name == "shell") {
        adapter.command = adapter.resume = {user_shell()};
        adapter.interrupt = {"C-c"};
    }
    apply_builtin(adapter, name);
    if (const auto layers = settings.agents.find(name); layers != settings.agents.end()) {
        for (const Value& table : layers->second) {
            apply_layer(adapter, table);
        }
    }
    return adapter;
}

Strings agent_names(const Settings& settings) {
    Strings names = builtin_adapters();
    const auto add = [&](const std::string& name) {
        append(names, std::ranges::contains(names, name) ? Strings{} : Strings{name});
    };
    add(default_agent(settings));
    for (const auto& [name, layers] : settings.agents) {
        add(name);
    }
    return names;
}

std::string default_agent(const Settings& settings) {
    if (!settings.agent.empty()) {
        return settings.agent;
    }
    const Strings known = builtin_adapters();
    const auto found =
        std::ranges::find_if(known, [](const std::string& name) { return find_program(name).has_value(); });
    return found != known.end() ? *found : "shell";
}

} // namespace roost::config
