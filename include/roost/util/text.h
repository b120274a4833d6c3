#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roost {

using Strings = std::vector<std::string>;

/// The pieces between separators. A final separator ends the last piece, so this also reads lines and `-z` output.
Strings split(std::string_view text, char separator);
std::string join(const Strings& pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
void append(Strings& list, const Strings& more);

/// The number, if the whole text is one.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// `1 commit`, `2 commits`.
std::string count_of(std::size_t count, std::string_view noun);

/// `512 B`, `1.5 MB`.
std::string format_size(std::uintmax_t bytes);

/// One word for a POSIX shell.
std::string shell_quote(std::string_view word);
std::string shell_line(const Strings& words);

/// "Did you mean X?" for the candidate that `word` is a likely slip for, else empty.
std::string did_you_mean(std::string_view word, const Strings& candidates);

std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view hex);
std::string random_hex(std::size_t bytes);
std::string random_uuid();

/// Sixteen hex digits that stay the same across runs and releases. For file names; not for security.
std::string fingerprint(std::string_view text);

} // namespace roost
