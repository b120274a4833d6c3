#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace roost {

using Json = nlohmann::json;

/// Throws an `Error` that names `what` for malformed text, or nesting past 200 levels.
Json parse_json(std::string_view text, const std::string& what);

/// One line, or indented. Bytes that are not UTF-8 become U+FFFD: send exact bytes as `to_hex`.
std::string dump_json(const Json& value, bool indented = false);

/// The member `key`; null if there is none or `object` is no object.
const Json& member(const Json& object, std::string_view key);

/// The string at `key`; empty if there is none or `object` is no object.
std::string string_at(const Json& object, std::string_view key);

} // namespace roost

/// An empty optional is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    template <class J>
    static void to_json(J& json, const std::optional<T>& value) {
        json = value ? J(*value) : J(nullptr);
    }

    template <class J>
    static void from_json(const J& json, std::optional<T>& value) {
        value = json.is_null() ? std::nullopt : std::optional<T>(json.template get<T>());
    }
};
