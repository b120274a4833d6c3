#include "support/catch.h"
#include "support/sandbox.h"

using namespace roost;

TEST_CASE("an installed roost has all its files and runs an agent", "[install]") {
    const std::string cmake = find_program("cmake").value();
    const test::Sandbox box;
    const fs::path prefix = box.home / "my prefix";
    // Naming the component leaves the manifest of a real install alone.
    box.sh(shell_line(
        {cmake, "--install", test::roost_binary().parent_path(), "--prefix", prefix, "--component", "Unspecified"}));
    for (const char* file :
         {"roost/roost.tmux", "roost/skills/roost/SKILL.md", "man/man1/roost.1", "bash-completion/completions/roost",
          "zsh/site-functions/_roost", "fish/vendor_completions.d/roost.fish", "doc/roost/docs/install.md"}) {
        INFO(file);
        CHECK(!read_file(prefix / "share" / file).empty());
    }
    box.make_repository();
    CHECK(box.sh(shell_line({prefix / "bin/roost", "sub", "run: echo $ROOST_BIN"})) == (prefix / "bin/roost").native());
}
