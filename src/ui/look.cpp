#include "roost/ui/look.h"

#include <array>

#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::ui {

using store::State;

Span state_glyph(State state) {
    constexpr std::array<std::pair<const char*, Style>, 8> glyphs{{{"◌", ink::cyan},
                                                                   {"●", ink::cyan},
                                                                   {"◆", ink::yellow.with(Style::bold)},
                                                                   {"○", ink::green.with(Style::bold)},
                                                                   {"◇", ink::blue},
                                                                   {"✓", ink::green},
                                                                   {"✗", ink::red},
                                                                   {"▪", ink::faint}}};
    const auto& [glyph, style] = glyphs.at(static_cast<std::size_t>(state));
    return {glyph, style};
}

Span request_badge(const store::RequestInsight& request) {
    static const std::map<std::string, Span> marks{
        {"draft", {"", ink::faint}},         {"checks running", {" ◌", ink::yellow}},
        {"checks failed", {" ✗", ink::red}}, {"changes asked", {" !", ink::red}},
        {"approved", {" ✓", ink::green}},    {"merged", {" »", ink::magenta}},
        {"closed", {" ▪", ink::faint}}};
    const auto found = marks.find(request.standing);
    const Span mark = found != marks.end() ? found->second : Span{"", ink::blue};
    return {formatted("#{}{}", request.number, mark.text), mark.style};
}

Line line_counts(std::int64_t added, std::int64_t removed) {
    if (added == 0 && removed == 0) {
        return {};
    }
    return {{formatted("+{}", added), ink::green}, {formatted(" -{}", removed), ink::red}};
}

std::string project_name(const Agent& agent) {
    const std::string& path = agent.project.empty() ? agent.dir : agent.project;
    const std::string name = path.size() > 1 ? path.substr(path.rfind('/') + 1) : path;
    return printable(agent.host.empty() ? name : agent.host + ":" + name);
}

std::string bare_id(const Agent& agent) {
    return agent.host.empty() ? agent.id : agent.id.substr(agent.host.size() + 1);
}

std::string odd_branch(const Agent& agent) {
    return agent.branch == "roost/" + bare_id(agent) ? "" : agent.branch;
}

Span activity(const Agent& agent, int width) {
    const auto cut = [&](std::string_view text) { return one_line(text, std::max(width, 0)); };
    if (agent.stale_since != 0) {
        return {cut("no link to " + agent.host), ink::red};
    }
    const std::string& headline = store::headline(agent);
    if (agent.state == State::waiting || agent.state == State::failed) {
        return {cut(headline), agent.state == State::waiting ? ink::yellow : ink::red};
    }
    return {cut(headline), store::is_live(agent.state) ? ink::plain : ink::faint};
}

} // namespace roost::ui
