#include <random>

#include "roost/config/snapshot.h"
#include "support/catch.h"

#include "support/sandbox.h"

namespace roost::test {
namespace {

TEST_CASE("What looks like a secret is masked", "[records]") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"API_KEY=hunter2 make", "API_KEY=*** make"},
        {"export DB_PASSWORD='two words'; go", "export DB_PASSWORD='***'; go"},
        {"tool --token hunter2 --fast", "tool --token *** --fast"},
        {"tool --api-key=hunter2", "tool --api-key=***"},
        {"psql postgres://me:hun@ter2@db/app", "psql postgres://***@db/app"},
        {"curl 'http://db/?access_token=hunter2&page=2'", "curl 'http://db/?access_token=***&page=2'"},
        {"curl -H 'Authorization: Bearer hunter2'", "curl -H 'Authorization: Bearer ***'"},
        {R"({"apiKey": "hunter2"})", R"({"apiKey": "***"})"},
        {"login sk-ant-0123456789abcdef now", "login *** now"},
    };
    for (const auto& [text, masked] : cases) {
        CHECK(config::mask_secrets(text) == masked);
    }
    for (const char* plain :
         {"npm ci && make -j4", "--max-tokens 100", "MONKEY=1 PATH=/bin", "http://db/a@b", "KEY="}) {
        CHECK(config::mask_secrets(plain) == plain);
    }
}

TEST_CASE("The config snapshot is a config that gives the same snapshot", "[records]") {
    const Sandbox sandbox;
    sandbox.configure(R"(
setup = ["NPM_TOKEN=hunter2 npm ci", "echo \"é\\\n\""]
park_memory = "8G"
[agents."my agent"]
command = ["mine", "--api-key", "hunter2", "{task}"]
environment = {DATABASE = "hunter2"}
[hosts.big]
ssh = ["env", "SSHPASS=hunter2", "sshpass", "-p", "hunter2", "ssh", "-p", "22", "big"]
[groups]
"a.b" = ["app"]
)");
    const std::string snapshot = config::settings_snapshot(config::load_settings());
    CHECK_FALSE(snapshot.contains("hunter2"));
    CHECK(snapshot.contains(R"("-p", "22")"));
    CHECK(snapshot.contains("retention_days = 30\n"));
    write_file(config::user_config_file(), snapshot);
    const config::Settings again = config::load_settings();
    CHECK(again.setup == Strings{"NPM_TOKEN=*** npm ci", "echo \"é\\\n\""});
    CHECK(config::settings_snapshot(again) == snapshot);
}

TEST_CASE("A masked value stays masked in any surrounding text", "[records]") {
    const Strings pieces{"://", "@", "=", ": ", "--token", " ", "é", "Bearer", "sk-", "a", "\n", "/"};
    std::mt19937 random(6);
    for (int round = 0; round < 2000; ++round) {
        std::string before;
        for (auto count = random() % 8; count > 0; --count) {
            before += pieces[random() % pieces.size()];
        }
        INFO(before);
        REQUIRE_FALSE(config::mask_secrets(before + " MY_SECRET=hunter2 " + before).contains("hunter2"));
    }
}

} // namespace
} // namespace roost::test
