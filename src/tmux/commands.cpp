#include "roost/tmux/commands.h"

#include <algorithm>

namespace roost::tmux {
namespace {

// A shell line stored in an option is inserted as it is; written into the command it would be expanded as a format.
Line marks(const std::string& target, const std::string& run, const Strings& on_death) {
    return {{"set-option", "-p", "-t", target, "remain-on-exit", "on"},
            {"set-option", "-p", "-t", target, "remain-on-exit-format", ""},
            {"set-option", "-p", "-t", target, "scroll-on-clear", "on"},
            {"set-option", "-p", "-t", target, "@roost_run", run},
            {"set-option", "-p", "-t", target, "@roost_on_death", shell_line(on_death) + " >/dev/null 2>&1 || :"},
            {"set-hook", "-p", "-t", target, "pane-died", "send-keys -R ; run-shell -b '#{@roost_on_death}'"},
            {"display-message", "-p", "-t", target, pane_format()}};
}

/// The user's own sessions come before agents'.
const Pane* refuge(const std::string& session, const Listing& listing) {
    const Pane* best = nullptr;
    for (const Pane& pane : listing.panes) {
        const bool usable = pane.session != session && pane.run != hub_run && !pane.dead;
        if (usable && (best == nullptr || (pane.run.empty() && !best->run.empty()))) {
            best = &pane;
        }
    }
    return best;
}

} // namespace

Line open_pane(const NewPane& pane) {
    const std::string target = "=" + pane.session_name + ":";
    // -c is a format, so the folder goes in through a variable.
    Strings create{"new-session",
                   "-d",
                   "-E",
                   "-x",
                   "120",
                   "-y",
                   "40",
                   "-s",
                   literal(pane.session_name),
                   "-n",
                   literal(pane.window_name),
                   "-c",
                   "#{roost_dir}",
                   "--"};
    append(create, pane.argv);
    Line line{set_widget("roost_dir", pane.dir),
              create,
              {"set-environment", "-gu", "roost_dir"},
              {"set-option", "-t", target, "destroy-unattached", "off"},
              {"set-option", "-t", target, "detach-on-destroy", "off"}};
    std::ranges::move(marks(target, pane.run, pane.on_death), std::back_inserter(line));
    if (!pane.sink.empty()) {
        line.push_back({"set-option", "-p", "-t", target, "@roost_sink", "exec " + shell_line(pane.sink)});
        line.push_back({"pipe-pane", "-t", target, "#{@roost_sink}"});
    }
    return line;
}

Line claim_pane(const std::string& pane, const std::string& run, const Strings& on_death) {
    return marks(pane, run, on_death);
}

std::vector<Line> move_clients_away(const std::string& session, const Listing& listing) {
    std::vector<Line> lines;
    for (const Client& client : listing.clients) {
        if (client.session != session) {
            continue;
        }
        if (!client.last_session.empty() && !client.last_session.starts_with(hub_prefix)) {
            lines.push_back({{"switch-client", "-c", client.name, "-l"}});
        } else if (const Pane* other = refuge(session, listing)) {
            lines.push_back({{"switch-client", "-c", client.name, "-t", other->session}});
        } else if (!listing.manual_size) {
            lines.push_back({{"new-session", "-d", "-s", "shell", "-c", "#{HOME}"},
                             {"set-option", "-t", "=shell:", "destroy-unattached", "off"}});
            lines.push_back({{"switch-client", "-c", client.name, "-t", "=shell:"},
                             {"set-option", "-u", "-t", "=shell:", "destroy-unattached"}});
        }
    }
    return lines;
}

Line unless_manual_size(const Line& line) {
    return {{"if-shell", "-F", "#{==:#{window-size},manual}", "show-options -gw window-size", render(line)}};
}

Line capture(const std::string& pane) {
    return {{"display-message", "-p", "-t", pane, "#{?pane_dead,dead,#{cursor_x}} #{cursor_y} #{pane_title}"},
            {"capture-pane", "-p", "-t", pane}};
}

Line reset_dead_pane(const std::string& pane) {
    return {{"send-keys", "-R", "-t", pane}};
}

Line capture_history(const std::string& pane, int rows) {
    return {{"capture-pane", "-p", "-J", "-S", std::to_string(-rows), "-t", pane}};
}

Strings set_widget(const std::string& name, const std::string& value, const std::string& session) {
    if (session.empty()) {
        return {"set-environment", "-gh", "--", name, value};
    }
    return {"set-environment", "-h", "-t", session, "--", name, value};
}

Line show_message(const std::string& client, std::string_view text, Duration delay) {
    // The text also passes through strftime.
    return {{"display-message", "-d", std::to_string(delay.count()), "-c", client, "--",
             replace_all(literal(text, 300), "%", "%%")}};
}

} // namespace roost::tmux
