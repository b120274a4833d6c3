#include "roost/config/keys.h"

#include <charconv>
#include <cmath>

#include "roost/util/format.h"

namespace roost::config {

void read_value(std::string& field, const Value& value) {
    field = value.as_string();
}

void read_value(bool& field, const Value& value) {
    field = value.as_boolean();
}

void read_value(std::int64_t& field, const Value& value) {
    field = value.as_count();
}

void read_value(Strings& field, const Value& value) {
    field = value.as_strings();
}

void read_value(Size& field, const Value& value) {
    const std::string text = value.type == Value::Type::integer ? std::to_string(value.number) : value.text;
    double amount = -1;
    const char* unit_start = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
    const std::string unit = to_lower(trim(unit_start));
    const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
    const bool known = power != std::string_view::npos &&
                       (unit.size() < 2 || std::ranges::contains(Strings{"b", "ib"}, unit.substr(1)));
    const double bytes = known ? amount * std::pow(1024.0, power) : -1;
    if (!(bytes >= 0 && bytes < 1e18)) {
        value.reject(R"(must be a size, such as "512M" or "8G")");
    }
    field.bytes = std::llround(bytes);
}

std::string show_value(const std::string& field) {
    return to_toml(field);
}

std::string show_value(bool field) {
    return field ? "true" : "false";
}

std::string show_value(std::int64_t field) {
    return std::to_string(field);
}

std::string show_value(const Strings& field) {
    return to_toml(field);
}

std::string show_value(Size field) {
    constexpr std::int64_t megabyte = 1 << 20;
    return field.bytes > 0 && field.bytes % megabyte == 0 ? formatted("\"{}M\"", field.bytes / megabyte)
                                                          : std::to_string(field.bytes);
}

void check_choices(const Value& value, const Strings& choices) {
    for (const std::string& given : choices.empty() ? Strings{} : value.as_strings()) {
        if (!std::ranges::contains(choices, given)) {
            value.reject(formatted("cannot be \"{}\": it takes {}", given, join(choices, ", ")),
                         did_you_mean(given, choices));
        }
    }
}

void reject_unknown_key(const Value& value, const Strings& known) {
    const std::string suggestion = did_you_mean(value.key, known);
    value.reject("is not a key here", suggestion.empty() ? "The keys are: " + join(known, ", ") : suggestion);
}

} // namespace roost::config
