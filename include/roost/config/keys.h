#pragma once

#include <algorithm>
#include <variant>

#include "roost/config/document.h"

namespace roost::config {

/// A size in bytes, written as a number or as `"512M"`, `"8G"`.
struct Size {
    std::int64_t bytes = 0;
};

/// One row of a table of keys. Parsing, the config snapshot and the reference all come from these rows.
template <class Target>
struct Key {
    using Reader = void (*)(Target&, const Value&);

    std::string_view name;
    std::variant<std::string Target::*, bool Target::*, std::int64_t Target::*, Strings Target::*, Size Target::*,
                 Reader>
        field;
    std::string_view help;
    Strings choices;        ///< if any: the strings it takes
    bool user_only = false; ///< a project's config may not set it
};

void read_value(std::string& field, const Value& value);
void read_value(bool& field, const Value& value);
void read_value(std::int64_t& field, const Value& value);
void read_value(Strings& field, const Value& value);
void read_value(Size& field, const Value& value);

std::string show_value(const std::string& field);
std::string show_value(bool field);
std::string show_value(std::int64_t field);
std::string show_value(const Strings& field);
std::string show_value(Size field);

void check_choices(const Value& value, const Strings& choices);
[[noreturn]] void reject_unknown_key(const Value& value, const Strings& known);

/// Sets what `table` names and leaves the rest, so that layers apply in turn.
template <class Target>
void apply_table(const std::vector<Key<Target>>& keys, const Value& table, Target& target, bool from_user = true) {
    for (const Value& value : table.as_table()) {
        const auto key = std::ranges::find(keys, value.key, &Key<Target>::name);
        if (key == keys.end()) {
            Strings known;
            for (const Key<Target>& row : keys) {
                known.emplace_back(row.name);
            }
            reject_unknown_key(value, known);
        }
        if (key->user_only && !from_user) {
            value.reject("can be set only in your own config, not in a project's");
        }
        check_choices(value, key->choices);
        std::visit(
            [&]<class Field>(Field field) {
                if constexpr (std::is_member_pointer_v<Field>) {
                    read_value(target.*field, value);
                } else {
                    field(target, value);
                }
            },
            key->field);
    }
}

/// The key's value as TOML; empty for a key with a reader of its own.
template <class Target>
std::string show_key(const Key<Target>& key, const Target& target) {
    return std::visit(
        [&]<class Field>(Field field) -> std::string {
            if constexpr (std::is_member_pointer_v<Field>) {
                return show_value(target.*field);
            } else {
                return {};
            }
        },
        key.field);
}

} // namespace roost::config
