#include "support/catch.h"
#include "support/parsers.h"
#include "support/sandbox.h"

namespace roost::test {

TEST_CASE("each parser keeps its promises on the fuzzer's seeds and finds", "[parsers]") {
    for (const auto& [name, check] : parser_checks()) {
        const std::vector<fs::path> inputs = list_dir(source_dir() / "tests/fixtures/parsers" / name);
        CHECK_FALSE(inputs.empty());
        for (const fs::path& input : inputs) {
            INFO(input);
            CHECK_NOTHROW(check(read_file(input)));
        }
    }
}

} // namespace roost::test
