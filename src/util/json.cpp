#include "roost/util/json.h"

#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost {
namespace {

/// Copying and printing a value recurse, so its depth is bounded before it is built.
bool nests_too_deeply(std::string_view text) {
    constexpr int max_depth = 200;
    int depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size() && depth <= max_depth; ++at) {
        const char c = text[at];
        if (quoted) {
            at += c == '\\' ? 1 : 0;
            quoted = c != '"';
        } else {
            quoted = c == '"';
            depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
        }
    }
    return depth > max_depth;
}

} // namespace

Json parse_json(std::string_view text, const std::string& what) {
    if (nests_too_deeply(text)) {
        throw Error(what + " nests too deeply");
    }
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        throw Error(formatted("{} is not valid JSON (at byte {})", what, error.byte));
    } catch (const Json::exception&) {
        throw Error(what + " holds a number that is out of range");
    }
}

std::string dump_json(const Json& value, bool indented) {
    return value.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
    static const Json null;
    const auto found = object.find(key);
    return found != object.end() ? *found : null;
}

std::string string_at(const Json& object, std::string_view key) {
    const Json& value = member(object, key);
    return value.is_string() ? value.get<std::string>() : "";
}

} // namespace roost
