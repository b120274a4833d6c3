#include "roost/config/snapshot.h"

#include <array>

#include "roost/util/format.h"

namespace roost::config {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view word_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
constexpr std::string_view value_ends = " \t\r\n\"'&;|";
constexpr std::size_t npos = std::string_view::npos;

bool is_secret_name(std::string_view name) {
    const std::string plain = replace_all(to_lower(name), "-", "_");
    const auto holds = [&](std::string_view part) { return plain.contains(part); };
    const auto ends = [&](std::string_view part) { return ("_" + plain).ends_with(part); };
    return std::ranges::any_of(std::array{"secret", "passw", "passphrase", "credential", "authorization", "_key_"},
                               holds) ||
           std::ranges::any_of(std::array{"token", "_key", "apikey", "_auth", "_pass", "sshpass", "_pwd", "_pat",
                                          "cookie", "_dsn", "headers", "webhook", "webhook_url"},
                               ends);
}

bool is_token(std::string_view word) {
    constexpr std::array prefixes{"sk-",  "sk_",    "ghp_", "gho_", "ghs_", "ghu_", "github_pat_",
                                  "xoxb", "glpat-", "xoxp", "AKIA", "AIza", "npm_", "eyJ"};
    return word.size() >= 12 && !word.starts_with("npm_config") &&
           std::ranges::any_of(prefixes, [&](const char* prefix) { return word.starts_with(prefix); });
}

bool is_secret_flag(std::string_view word) {
    return word.starts_with("--") && word.find_first_not_of(word_characters) == npos && is_secret_name(word);
}

bool follows_secret_flag(const std::vector<Value>& words, std::size_t at) {
    return (at > 0 && is_secret_flag(words[at - 1].text)) ||
           (at > 1 && words[at - 1].text == "-p" && words[at - 2].text.ends_with("sshpass"));
}

/// Moves the first `count` bytes of `from` to the end of `to`.
std::string_view carry(std::string_view& from, std::size_t count, std::string& to) {
    const std::string_view part = from.substr(0, count);
    from.remove_prefix(part.size());
    to += part;
    return part;
}

/// Masks the value that `rest` starts with: to its closing quote if it has one.
void mask_value(std::string_view& rest, std::string& masked) {
    const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
    const std::string_view ends = quoted ? carry(rest, 1, masked) : value_ends;
    if (const std::size_t size = std::min(rest.find_first_of(ends), rest.size()); size > 0) {
        rest.remove_prefix(size);
        masked += mask;
    }
}

/// After `NAME`, the length of what leads to its value: `=`, `: ` or `": `. Zero if no value follows.
std::size_t assignment_length(std::string_view rest) {
    const std::size_t sign = rest.starts_with('"') ? 1 : 0;
    const bool assigns = rest.substr(sign).starts_with('=') || rest.substr(sign).starts_with(':');
    return assigns ? rest.find_first_not_of(' ', sign + 1) : 0;
}

/// Masks what stands between `://` and `@`.
void mask_user(std::string_view& rest, std::string& masked) {
    carry(rest, 3, masked);
    if (const std::size_t at = rest.substr(0, rest.find_first_of("/ \t\n")).rfind('@'); at != npos) {
        rest.remove_prefix(at);
        masked += mask;
    }
}

bool starts_with_scheme(std::string_view text) {
    const std::string start = to_lower(text.substr(0, 7));
    return start == "bearer " || start.starts_with("basic ") || start.starts_with("token ");
}

/// Masks the secret, if any, that `word` announces.
void mask_after(std::string_view word, std::string_view& rest, std::string& masked) {
    if (rest.starts_with("://")) {
        mask_user(rest, masked);
    } else if (const std::size_t length = assignment_length(rest); length > 0 && is_secret_name(word)) {
        carry(rest, length, masked);
        carry(rest, starts_with_scheme(rest) ? rest.find(' ') + 1 : 0, masked);
        mask_value(rest, masked);
    } else if (rest.starts_with(' ') && (is_secret_flag(word) || word == "Bearer")) {
        carry(rest, rest.find_first_not_of(' '), masked);
        mask_value(rest, masked);
    }
}

std::string show_key_name(const std::string& key) {
    return !key.empty() && key.find_first_not_of(word_characters) == npos ? key : to_toml(key);
}

/// `hidden`: all its text is secret, as in a table of environment variables, whose names need not say so.
std::string show(const Value& value, bool hidden = false) {
    Strings items;
    switch (value.type) {
    case Value::Type::integer:
        return std::to_string(value.number);
    case Value::Type::boolean:
        return show_value(value.number != 0);
    case Value::Type::array:
        for (std::size_t at = 0; at < value.items.size(); ++at) {
            items.push_back(show(value.items[at], hidden || follows_secret_flag(value.items, at)));
        }
        return "[" + join(items, ", ") + "]";
    case Value::Type::table:
        for (const Value& item : value.items) {
            items.push_back(show_key_name(item.key) + " = " +
                            show(item, hidden || value.key == "environment" || is_secret_name(item.key)));
        }
        return "{" + join(items, ", ") + "}";
    default:
        return to_toml(hidden ? std::string(mask) : mask_secrets(value.text));
    }
}

/// Later layers replace the keys of earlier ones.
std::string show_table(const std::string& heading, const std::vector<Value>& layers) {
    std::vector<const Value*> values;
    for (const Value& layer : layers) {
        for (const Value& value : layer.items) {
            std::erase_if(values, [&](const Value* earlier) { return earlier->key == value.key; });
            values.push_back(&value);
        }
    }
    std::string text = heading.empty() ? "" : "\n[" + heading + "]\n";
    for (const Value* value : values) {
        text += formatted("{} = {}\n", show_key_name(value->key), show(*value));
    }
    return text;
}

template <class Target>
Value table_of(const std::vector<Key<Target>>& keys, const Target& target) {
    std::string text;
    for (const Key<Target>& key : keys) {
        if (const std::string value = show_key(key, target); !value.empty()) {
            text += formatted("{} = {}\n", key.name, value);
        }
    }
    return parse_document(text, "the config");
}

} // namespace

std::string mask_secrets(std::string_view text) {
    std::string masked;
    while (!text.empty()) {
        carry(text, text.find_first_of(word_characters), masked);
        const std::string_view word = text.substr(0, text.find_first_not_of(word_characters));
        if (is_token(word)) {
            mask_value(text, masked);
        } else {
            carry(text, word.size(), masked);
            mask_after(word, text, masked);
        }
    }
    return masked;
}

std::string settings_snapshot(const Settings& settings) {
    std::string text = show_table("", {table_of(setting_keys(), settings)});
    for (const auto& [name, layers] : settings.agents) {
        text += show_table("agents." + show_key_name(name), layers);
    }
    for (const auto& [name, host] : settings.hosts) {
        text += show_table("hosts." + show_key_name(name), {table_of(host_keys(), host)});
    }
    text += settings.groups.empty() ? "" : "\n[groups]\n";
    for (const auto& [name, projects] : settings.groups) {
        text += formatted("{} = {}\n", show_key_name(name), to_toml(projects));
    }
    return text;
}

} // namespace roost::config
