#include "roost/config/document.h"

#include <algorithm>

#include <toml++/toml.h>

#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost::config {
namespace {

Value convert(const toml::node& node, std::string_view key, const std::string& name) {
    Value value{.key = std::string(key), .place = formatted("{}:{}", name, node.source().begin.line)};
    if (const auto* text = node.as_string()) {
        value.type = Value::Type::string;
        value.text = text->get();
    } else if (const auto* number = node.as_integer()) {
        value.type = Value::Type::integer;
        value.number = number->get();
    } else if (const auto* flag = node.as_boolean()) {
        value.type = Value::Type::boolean;
        value.number = flag->get() ? 1 : 0;
    } else if (const auto* array = node.as_array()) {
        value.type = Value::Type::array;
        for (const toml::node& item : *array) {
            value.items.push_back(convert(item, key, name));
        }
    } else if (const auto* table = node.as_table()) {
        std::multimap<toml::source_position, Value> in_order;
        for (const auto& [item_key, item] : *table) {
            in_order.emplace(item.source().begin, convert(item, item_key.str(), name));
        }
        for (auto& [position, item] : in_order) {
            value.items.push_back(std::move(item));
        }
    } else {
        value.type = Value::Type::other;
    }
    return value;
}

} // namespace

void Value::reject(const std::string& problem, const std::string& hint) const {
    throw Error(formatted("{}: `{}` {}", place, key, problem), hint);
}

const std::string& Value::as_string() const {
    if (type != Type::string || text.contains(std::string_view("\0", 1))) {
        reject("must be text in quotes");
    }
    return text;
}

std::int64_t Value::as_count() const {
    if (type != Type::integer || number < 0 || number > std::numeric_limits<std::int32_t>::max()) {
        reject("must be a whole number from 0 to 2147483647, without quotes");
    }
    return number;
}

bool Value::as_boolean() const {
    if (type != Type::boolean) {
        reject("must be true or false, without quotes");
    }
    return number != 0;
}

Strings Value::as_strings() const {
    if (type == Type::string) {
        return {as_string()};
    }
    Strings list;
    for (const Value& item : as_array()) {
        list.push_back(item.as_string());
    }
    return list;
}

const std::vector<Value>& Value::as_array() const {
    if (type != Type::array) {
        reject(R"(must be a list, such as ["a", "b"])");
    }
    return items;
}

const std::vector<Value>& Value::as_table() const {
    if (type != Type::table) {
        reject("must be a table");
    }
    return items;
}

Value parse_document(std::string_view toml, const std::string& name) {
    try {
        return convert(toml::parse(toml), "", name);
    } catch (const toml::parse_error& error) {
        const bool encoding = to_lower(error.description()).contains("utf-8");
        throw Error(formatted("{}:{}: {}", name, error.source().begin.line, error.description()),
                    encoding ? "Save the file as UTF-8." : "");
    }
}

std::string to_toml(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') {
            quoted += {'\\', c};
        } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
            quoted += formatted("\\u{:04x}", static_cast<int>(c));
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

std::string to_toml(const Strings& list) {
    Strings items;
    for (const std::string& item : list) {
        items.push_back(to_toml(item));
    }
    return "[" + join(items, ", ") + "]";
}

} // namespace roost::config
