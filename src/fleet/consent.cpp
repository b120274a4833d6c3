#include "roost/fleet/consent.h"

#include <thread>

#include "roost/tmux/server.h"
#include "roost/util/platform.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

constexpr Duration consent_limit = 60s;

struct Person {
    std::string client;
    Time last_key = 0; ///< to the second
    std::int64_t columns = 0;
    std::int64_t rows = 0;
};

/// Control clients are left out: they cannot show a popup.
std::optional<Person> find_person(const fs::path& socket) {
    const std::string format =
        "#{client_control_mode} #{client_activity} #{client_width} #{client_height} #{client_name}";
    std::optional<Person> latest;
    for (const std::string& line : split(tmux::ask(socket, {{"list-clients", "-F", format}}).output, '\n')) {
        const Strings fields = split(line, ' ');
        const auto number = [&](std::size_t index) { return parse_integer(fields[index]).value_or(0); };
        if (fields.size() == 5 && fields[0] == "0" && (!latest || number(1) * 1000 > latest->last_key)) {
            latest = Person{fields[4], number(1) * 1000, number(2), number(3)};
        }
    }
    return latest;
}

/// Returns when the popup closes; at once if the client already shows another.
void open_popup(const fs::path& socket, const Person& person, const fs::path& file) {
    const auto size = [](std::int64_t wanted, std::int64_t room) { return std::to_string(std::min(wanted, room)); };
    run({.argv = {"tmux", "-S", socket, "display-popup", "-E", "-c", person.client, "-T", " roost ", "-w",
                  size(72, person.columns), "-h", size(12, person.rows), platform::executable(), "consent", file},
         .timeout = consent_limit + 10s});
}

} // namespace

Consent ask_person(const fs::path& socket, const std::string& question) {
    const ScratchFile file;
    const std::string asked = one_line(question, 340) + "\n";
    write_file(file.path(), asked);
    // The popup closes when this lock goes, as when the agent is interrupted.
    const FileLock asking(file.path());
    for (const Time deadline = now() + consent_limit.count(); now() < deadline; std::this_thread::sleep_for(250ms)) {
        const auto person = find_person(socket);
        if (!person) {
            return Consent::nobody_there;
        }
        // A popup takes the keyboard, so wait for a pause in the typing.
        if (now() - person->last_key >= 2000) {
            open_popup(socket, *person, file.path());
        }
        if (const std::string reply = read_file(file.path()).substr(asked.size()); !reply.empty()) {
            return reply == "yes" ? Consent::given : Consent::refused;
        }
    }
    return Consent::unanswered;
}

} // namespace roost::fleet
