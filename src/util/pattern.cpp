#include "roost/util/pattern.h"

#include <array>
#include <regex.h>

#include "roost/util/error.h"
#include "roost/util/text.h"

namespace roost {

struct Pattern::Compiled {
    regex_t regex{};

    explicit Compiled(const std::string& source) {
        if (const int code = regcomp(&regex, source.c_str(), REG_EXTENDED | REG_NEWLINE); code != 0) {
            std::array<char, 200> reason{};
            regerror(code, &regex, reason.data(), reason.size());
            throw Error(reason.data());
        }
    }
    Compiled(const Compiled&) = delete;
    Compiled& operator=(const Compiled&) = delete;
    ~Compiled() { regfree(&regex); }
};

Pattern::Pattern(const std::string& source)
    : m_compiled(source.empty() ? nullptr : std::make_shared<Compiled>(replace_all(source, "\\n", "\n"))) {}

bool Pattern::matches(const std::string& text) const {
    return m_compiled && regexec(&m_compiled->regex, text.c_str(), 0, nullptr, 0) == 0;
}

std::optional<std::string> Pattern::find(const std::string& text) const {
    std::array<regmatch_t, 2> groups{};
    if (!m_compiled || regexec(&m_compiled->regex, text.c_str(), groups.size(), groups.data(), 0) != 0) {
        return std::nullopt;
    }
    const regmatch_t& group = groups[1].rm_so >= 0 ? groups[1] : groups[0];
    return text.substr(group.rm_so, group.rm_eo - group.rm_so);
}

} // namespace roost
