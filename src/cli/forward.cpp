#include "roost/cli/forward.h"

#include <array>
#include <unistd.h>

#include "roost/cli/patch_view.h"
#include "roost/cli/verb.h"
#include "roost/fleet/attach.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/remote.h"
#include "roost/remote/call.h"
#include "roost/remote/rows.h"
#include "roost/remote/terminal_filter.h"
#include "roost/remote/wire.h"
#include "roost/util/pager.h"
#include "roost/util/unicode.h"

namespace roost::cli {
namespace {

/// Shows what the host prints. Only a pipe or a file on stdout gets the bytes as they are, since a patch must apply.
class Display {
public:
    explicit Display(bool paged) : m_paged(paged) {}
    Display(const Display&) = delete;
    Display& operator=(const Display&) = delete;

    ~Display() {
        put(1, m_filters[0].finish());
        put(2, m_filters[1].finish());
    }

    bool show(int fd, std::string_view bytes) {
        return fd == 1 && isatty(1) == 0 ? put(fd, bytes) : put(fd, m_filters.at(fd - 1).pass(bytes));
    }

private:
    bool m_paged;
    std::optional<Pager> m_pager; ///< started late, so that ssh can prompt first
    std::array<remote::TerminalFilter, 2> m_filters{filter_for(1), filter_for(2)};

    static remote::TerminalFilter filter_for(int fd) {
        return remote::TerminalFilter(paint("-", Colour::red, fd) != "-");
    }

    bool put(int fd, std::string_view bytes) {
        if (fd == 1 && m_paged && !bytes.empty()) {
            (m_pager ? *m_pager : m_pager.emplace()).write(bytes);
            return true;
        }
        std::FILE* stream = fd == 1 ? stdout : stderr;
        return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() && std::fflush(stream) == 0;
    }
};

/// The content of `--file`, if that is stdin or a file of this machine; the words then name stdin.
/// No other verb's stdin is touched, so one in a `while read` loop leaves the loop its lines.
std::optional<std::string> take_file(Strings& words) {
    const auto end = std::ranges::find(words, "--");
    for (auto word = words.begin(); word != end; ++word) {
        const bool joined = word->starts_with("--file=");
        if (!joined && (*word != "--file" || word + 1 == end)) {
            continue;
        }
        const std::string file = joined ? word->substr(word->find('=') + 1) : word[1];
        if (file != "-" && !path_taken(file)) {
            break;
        }
        (joined ? *word : word[1]) = joined ? "--file=-" : "-";
        constexpr std::size_t limit = remote::max_frame / 4;
        return file == "-" ? read_all(0, "the standard input", limit) : read_file(file, limit);
    }
    return std::nullopt;
}

/// `attach --client NAME` names a tmux client of this machine.
fleet::Viewer viewer_of(const Strings& words) {
    const auto option =
        std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("--client"); });
    if (words[0] != "attach" || option == words.end()) {
        return {};
    }
    return {.client = (*option).contains("=") || option + 1 == words.end() ? option->substr(option->find('=') + 1)
                                                                           : option[1]};
}

remote::Call describe_call(Strings words) {
    const std::optional<std::string> file = take_file(words);
    const bool lasting = !fleet::only_reads(words[0]);
    return {.words = std::move(words),
            .input = file.value_or(""),
            .folder = remote::folder_below_home(),
            .lasting = lasting,
            .input_is_terminal = lasting && !file && isatty(0) != 0,
            .output_is_terminal = isatty(1) != 0,
            .errors_are_terminal = isatty(2) != 0,
            .columns = static_cast<int>(terminal_width().value_or(80))};
}

int show_status(const remote::Host& host, const Strings& words) {
    const Outcome outcome = fleet::run_there(host.name, words, {}, remote::Mode::attended);
    Display(false).show(2, outcome.err);
    if (outcome.ok()) {
        const auto view = remote::import_row(host.name, parse_json(outcome.out, "the answer of " + host.name));
        print_json(view ? *view : throw remote::link_failure(host, "its answer is not an agent"));
    }
    return outcome.status;
}

/// The patch is fetched as down a pipe, for this machine's viewer.
int show_diff(const remote::Host& host, const Strings& words) {
    const Outcome outcome = fleet::run_there(host.name, words, {}, remote::Mode::attended);
    Display(false).show(2, outcome.err);
    if (!outcome.out.empty()) {
        show_patch(outcome.out, config::load_settings().diff);
    } else if (outcome.ok()) {
        terminal_console().note("There are no changes to show.");
    }
    return outcome.status;
}

remote::Ending call_and_show(const remote::Host& host, const remote::Call& call) {
    Display display(call.output_is_terminal && call.words[0] == "logs" && !std::ranges::contains(call.words, "--json"));
    const auto show = [&](int fd, std::string_view bytes) { return display.show(fd, bytes); };
    return call_host(host, call, {remote::Mode::attended, terminal_console(), show});
}

/// The host cannot tell an agent's call from a person's, so the rules for an agent's pane apply here, by the verb.
void check_approval(const remote::Host& host, const Strings& words) {
    using fleet::Act;
    const std::map<std::string_view, Act> acts{{"new", Act::make_tree},     {"open", Act::make_tree},
                                               {"sub", Act::make_tree},     {"run", Act::make_tree},
                                               {"fork", Act::make_tree},    {"stop", Act::remove_tree},
                                               {"sweep", Act::remove_tree}, {"clear", Act::remove_tree},
                                               {"land", Act::remove_tree},  {"move", Act::move}};
    const std::string caller = fleet::calling_agent();
    const Strings options(words.begin(), std::ranges::find(words, "--"));
    if (!caller.empty() && acts.contains(words[0]) && !std::ranges::contains(options, "--dry-run") &&
        !std::ranges::contains(options, "--help")) {
        const fs::path project = store::find_record(caller).value_or(store::Record{}).project;
        fleet::require_approval(config::load_settings(project), acts.at(words[0]),
                                "run `" + one_line(shell_line(words), 200) + "` on " + host.name);
    }
}

} // namespace

int forward(const remote::Host& host, Strings words, bool named_by_id) {
    if (words.empty()) {
        words = {isatty(0) != 0 && isatty(1) != 0 ? "dashboard" : "ls"};
    }
    check_approval(host, words);
    if (words[0] == "dashboard") {
        return fleet::run_in_terminal(host, words);
    }
    if (named_by_id && words[0] == "status" && std::ranges::contains(words, "--json")) {
        return show_status(host, words);
    }
    const Strings other_answers{"--stat", "--json", "--help", "-h"};
    if (words[0] == "diff" && isatty(1) != 0 && std::ranges::find_first_of(words, other_answers) == words.end()) {
        return show_diff(host, words);
    }
    const remote::Call call = describe_call(std::move(words));
    const remote::Ending ending = call_and_show(host, call);
    fleet::note_reached(host);
    if (!ending.attach.empty()) {
        fleet::attach(host.name + ":" + ending.attach, terminal_console(), viewer_of(call.words));
    }
    return ending.status;
}

} // namespace roost::cli
