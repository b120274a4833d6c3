#pragma once

#include <map>
#include <string>

namespace roost::test {

/// Feeds any bytes to one of our parsers, and throws if it breaks a promise. The fuzzer explores these, and the suite
/// replays `tests/fixtures/parsers/NAME/`, which holds its seeds and what it found.
using ParserCheck = void (*)(const std::string& input);

const std::map<std::string, ParserCheck>& parser_checks();

} // namespace roost::test
