#include "roost/config/adapter.h"
#include "roost/config/project.h"
#include "roost/util/error.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

config::Settings settings_from(const std::string& toml) {
    write_file(config::user_config_file(), toml);
    return config::load_settings();
}

std::string complaint(const std::string& toml) {
    try {
        settings_from(toml);
    } catch (const Error& error) {
        return std::string(error.what()) + "|" + error.hint();
    }
    return "none";
}

} // namespace

TEST_CASE("a mistake in the config names its line and the fix", "[config]") {
    const Sandbox box;
    CHECK(complaint("\n\nworktree = true\n") ==
          "~/.config/roost/config.toml:3: `worktree` is not a key here|Did you mean worktrees?");
    CHECK_THAT(complaint("[agents.x]\ncomand = ['x']"), has(":2: `comand` is not a key here|Did you mean command?"));
    CHECK_THAT(complaint("park_after = '60'"), has(":1: `park_after` must be a whole number"));
    CHECK_THAT(complaint("park_after = -1"), has("must be a whole number"));
    CHECK_THAT(complaint("control_mode = 'nevr'"), has("Did you mean never?"));
    CHECK_THAT(complaint("park_memory = '8 furlongs'"), has("must be a size"));
    CHECK_THAT(complaint("a = 1\nagent = \"open"), has("config.toml:2: "));
    CHECK_THAT(complaint(std::string("\xff\xfe"
                                     "a\0",
                                     4)),
               has("UTF-8"));
    CHECK_THAT(complaint(std::string(2 << 20, '\n')), has("larger than the limit"));
}

TEST_CASE("a config saved on Windows reads like a clean one", "[config]") {
    const Sandbox box;
    const config::Settings settings =
        settings_from("\ufeffagent = 'pi'\r\n\r\ncopy = '.env'\r\npark_memory = '1.5 GB'\r\n");
    CHECK(settings.agent == "pi");
    CHECK(settings.copy == Strings{".env"});
    CHECK(settings.park_memory.bytes == 3LL << 29);
}

TEST_CASE("any text survives being written as TOML", "[config]") {
    std::mt19937 random(5);
    for (int i = 0; i < 500; ++i) {
        if (const std::string text = hostile_text(random); is_utf8(text)) {
            REQUIRE(config::parse_document("k = " + config::to_toml(text), "t").items.at(0).as_string() == text);
        }
    }
}

TEST_CASE("a project's config counts only while it is exactly what was allowed", "[config]") {
    const Sandbox box;
    box.sh("mkdir -p p/.roost/hooks/turn_end; echo 'check = \"make\"' >p/.roost/config.toml");
    const fs::path project = box.home / "p";
    CHECK(config::load_settings(project).check.empty());
    CHECK_THAT(config::load_settings(project).notice, has("roost allow"));
    config::allow(project, config::read_project_files(project));
    CHECK(config::load_settings(project).check == "make");
    box.sh("echo true >p/.roost/hooks/turn_end/new");
    CHECK(config::load_settings(project).check.empty());
    CHECK(config::load_settings(project).hook_dirs.size() == 1);

    box.sh("echo 'trust = true' >p/.roost/config.toml");
    config::allow(project, config::read_project_files(project));
    CHECK_THROWS_WITH(config::load_settings(project), has("only in your own config"));
}

} // namespace roost::test
