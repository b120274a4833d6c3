#pragma once

#include <map>

#include "roost/util/clock.h"
#include "roost/util/error.h"
#include "roost/util/json_fwd.h"
#include "roost/util/registry.h"
#include "roost/util/text.h"

namespace roost::cli {

/// A flag (`--force`), an option with a value (`--name NAME`), or a positional argument.
struct Parameter {
    /// `--force`, `--name NAME`; positional: `ID`, optional `[ID]`, repeated `ID...` or `[ID...]`;
    /// `-- ARGS` for whatever follows a double dash.
    std::string_view spelling;
    std::string_view help;
    Strings choices; ///< if any: the values it takes
};

/// What the user gave, by the parameter's first word: `--name`, `ID`, `--`.
class Arguments {
public:
    explicit Arguments(std::map<std::string, Strings, std::less<>> given) : m_given(std::move(given)) {}

    bool has(std::string_view name) const { return m_given.contains(name); }

    /// Empty if it was not given.
    std::string value(std::string_view name) const;
    Strings values(std::string_view name) const;

    /// A whole number, zero or more. Anything else is bad usage.
    std::int64_t count(std::string_view name, std::int64_t fallback = 0) const;

    /// `90`, `0.5`, `30s`, `5m` or `2h`; zero if it was not given.
    Duration duration(std::string_view name) const;

    /// Bad usage if more than one of these was given.
    void at_most_one_of(const Strings& names) const;

    /// The positional `name`, or the content of `--file` (`-` is stdin) with CRLF as LF, and less a byte order mark and
    /// one final line ending. Bad usage if both were given.
    std::string text_or_file(std::string_view name, bool may_be_empty = false) const;

private:
    std::map<std::string, Strings, std::less<>> m_given;
};

/// One file holds one verb: this descriptor and its handler. Help, completions and the reference come from it.
struct Verb {
    std::string_view summary; ///< one line; empty for a verb that only roost itself calls
    std::string_view details;
    std::vector<Parameter> parameters;
    std::string_view example;
    Exit (*run)(const Arguments&) = nullptr;
};

/// Where a verb stands in `roost --help`.
enum class Topic { start, watch, talk, review, finish, setup, internal };

struct VerbRow {
    std::string_view name;
    Topic topic;
    Verb (*describe)();
};

using RegisteredVerb = Registered<VerbRow>;

/// Null if no verb, public or internal, has that name.
const VerbRow* find_verb_row(std::string_view name);

inline constexpr std::string_view json_help = "Print JSON";
inline constexpr std::string_view id_help = "An id, or the start of one; inside an agent's pane, that agent";

/// Write the answer to stdout. `print_line` makes it printable and ends the line.
void print(std::string_view bytes);
void print_line(std::string_view text);
void print_json(const Json& value);
void print_json_text(std::string_view json);

} // namespace roost::cli
