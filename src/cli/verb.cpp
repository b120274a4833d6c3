#include "roost/cli/verb.h"

#include <charconv>
#include <cmath>

#include "roost/util/files.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::cli {

std::string Arguments::value(std::string_view name) const {
    const Strings all = values(name);
    return all.empty() ? "" : all.back();
}

Strings Arguments::values(std::string_view name) const {
    const auto found = m_given.find(name);
    return found != m_given.end() ? found->second : Strings{};
}

std::int64_t Arguments::count(std::string_view name, std::int64_t fallback) const {
    const auto number = has(name) ? parse_integer(value(name)) : fallback;
    if (!number || (has(name) && (*number < 0 || *number > std::numeric_limits<int>::max()))) {
        throw Error(formatted("{} takes a whole number, not \"{}\"", name, value(name)), "", Exit::usage);
    }
    return *number;
}

Duration Arguments::duration(std::string_view name) const {
    if (!has(name)) {
        return 0ms;
    }
    const std::map<std::string, double> units{{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}};
    const std::string text = value(name);
    double amount = -1;
    const auto unit = units.find(std::from_chars(text.data(), text.data() + text.size(), amount).ptr);
    if (unit == units.end() || !(amount >= 0 && amount < 1e9)) {
        throw Error(formatted("{} takes seconds, or a time such as 5m, not \"{}\"", name, text), "", Exit::usage);
    }
    // Zero would mean no limit.
    return std::max(1ms, Duration(std::llround(amount * unit->second)));
}

void Arguments::at_most_one_of(const Strings& names) const {
    Strings given;
    std::ranges::copy_if(names, std::back_inserter(given), [&](const std::string& name) { return has(name); });
    if (given.size() > 1) {
        throw Error(formatted("{} and {} cannot be used together", given[0], given[1]), "", Exit::usage);
    }
}

std::string Arguments::text_or_file(std::string_view name, bool may_be_empty) const {
    constexpr std::size_t max_text = 1 << 20;
    at_most_one_of({std::string(name), "--file"});
    if (!has("--file")) {
        return value(name);
    }
    const std::string file = value("--file");
    const std::string what = file == "-" ? "the standard input" : file;
    const std::string bytes = file == "-" ? read_all(0, what, max_text) : read_file(file, max_text);
    if (!is_utf8(bytes) || bytes.find('\0') != std::string::npos) {
        throw Error(what + " is not UTF-8 text", "Save it as UTF-8.");
    }
    const std::string unix_lines = replace_all(bytes, "\r\n", "\n");
    std::string_view text = unix_lines;
    text.remove_prefix(text.starts_with("\ufeff") ? 3 : 0);
    text.remove_suffix(text.ends_with('\n') ? 1 : 0);
    if (trim(text).empty() && !may_be_empty) {
        throw Error(what + " is empty");
    }
    return std::string(text);
}

const VerbRow* find_verb_row(std::string_view name) {
    const auto& rows = RegisteredVerb::rows();
    const auto row = std::ranges::find(rows, name, &VerbRow::name);
    return row != rows.end() ? &*row : nullptr;
}

void print(std::string_view bytes) {
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
}

void print_line(std::string_view text) {
    print(printable(text) + "\n");
}

void print_json(const Json& value) {
    print_json_text(dump_json(value));
}

void print_json_text(std::string_view json) {
    // JSON may hold U+0080 to U+009F as they are, but some terminals obey them.
    for (std::size_t at = json.find('\xc2'); at < json.size() - 1; at = json.find('\xc2')) {
        const auto code = static_cast<unsigned char>(json[at + 1]);
        print(json.substr(0, at));
        print(code < 0xa0 ? formatted("\\u{:04x}", code) : std::string(json.substr(at, 2)));
        json.remove_prefix(at + 2);
    }
    print(json);
    print("\n");
}

} // namespace roost::cli
