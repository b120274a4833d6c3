#include <cstdint>

#include "roost/util/environment.h"
#include "support/parsers.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto check = roost::test::parser_checks().at(roost::env("ROOST_PARSER"));
    check(std::string(data, data + size));
    return 0;
}
