#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {

TEST_CASE("a part includes only the parts above it", "[layers]") {
    const Strings parts{"util",      "config", "git",    "forge",  "tmux",  "store", "agents",
                        "workspace", "ipc",    "remote", "daemon", "fleet", "ui",    "cli"};
    const std::string include = "#include \"roost/";
    Strings upward;
    for (auto part = parts.begin(); part != parts.end(); ++part) {
        for (const char* folder : {"src", "include/roost"}) {
            for (const auto& file : fs::recursive_directory_iterator(source_dir() / folder / *part)) {
                for (const std::string& line : file.is_regular_file() ? split(read_file(file), '\n') : Strings{}) {
                    if (line.starts_with(include) &&
                        std::find(parts.begin(), part + 1, split(line, '/').at(1)) == part + 1) {
                        upward.push_back(file.path().string() + ": " + line);
                    }
                }
            }
        }
    }
    CAPTURE(upward);
    CHECK(upward.empty());
}

} // namespace roost::test
