#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "roost/util/text.h"

namespace roost::config {

/// A TOML value that knows where it was written. Each `as_` call throws an `Error` naming file, line and key.
struct Value {
    enum class Type { string, integer, boolean, array, table, other };

    Type type = Type::table;
    std::string key;   ///< its name in the enclosing table; an array's items carry the array's
    std::string place; ///< `~/.config/roost/config.toml:12`
    std::string text;
    std::int64_t number = 0;  ///< also a boolean's value
    std::vector<Value> items; ///< of an array or a table, in the order written

    const std::string& as_string() const;
    std::int64_t as_count() const; ///< zero or more
    bool as_boolean() const;
    Strings as_strings() const; ///< one string counts as a list of one
    const std::vector<Value>& as_array() const;
    const std::vector<Value>& as_table() const;

    /// Throws "PLACE: `KEY` PROBLEM".
    [[noreturn]] void reject(const std::string& problem, const std::string& hint = {}) const;
};

/// `name` is the file as errors should show it.
Value parse_document(std::string_view toml, const std::string& name);

/// TOML's spelling of a value.
std::string to_toml(std::string_view text);
std::string to_toml(const Strings& list);

} // namespace roost::config
