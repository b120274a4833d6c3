#include "roost/tmux/commands.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "support/catch.h"
#include "support/random_text.h"
#include "support/sandbox.h"

namespace roost::test {

TEST_CASE("any bytes reach tmux unchanged", "[tmux]") {
    const Sandbox box;
    box.start_tmux();
    std::mt19937 random(3);
    tmux::Line line;
    Strings texts;
    for (int i = 0; i < 200; ++i) {
        texts.push_back(hostile_text(random) + static_cast<char>(1 + i));
        line.push_back({"set-buffer", "-b", "b", "--", texts.back()});
        line.push_back({"save-buffer", "-b", "b", box.root / std::to_string(i)});
    }
    tmux::tell(box.tmux_socket(), line);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        REQUIRE(read_file(box.root / std::to_string(i)) == texts[i]);
    }
}

TEST_CASE("a failing line of a batch leaves the others their replies", "[tmux]") {
    const Sandbox box;
    CHECK(tmux::ask(box.tmux_socket(), {{"list-sessions"}}).server_gone);
    box.start_tmux();
    Command batch = tmux::batch_command(box.tmux_socket());
    batch.input = tmux::frame_request({{"kill-pane", "-t", "%99"}}, "a") +
                  tmux::frame_request({{"display-message", "-p", "hi"}}, "b");
    const auto replies = tmux::batch_replies(run(batch), {"a", "b"});
    CHECK_FALSE(replies[0].ok);
    CHECK_FALSE(replies[0].server_gone);
    CHECK_THAT(replies[0].error, has("%99"));
    CHECK(replies[1].ok);
    CHECK(replies[1].output == "hi\n");
}

TEST_CASE("pane text cannot end a reply early or pass for a notification", "[tmux]") {
    std::mt19937 random(4);
    const Strings forgeries{
        "%end 7 20 1", "%error 7 20 1", "%begin 7 21 1", "%end 7 21 1", "%exit", "%begin 7 22 1", "", "text"};
    for (int round = 0; round < 500; ++round) {
        Strings body;
        for (auto count = random() % 8; count > 0; --count) {
            body.push_back(forgeries[random() % forgeries.size()]);
        }
        Strings lines{"%end 7 19 1", "%sessions-changed", "%begin 7 20 1"};
        append(lines, body);
        append(lines, {"%end 7 20 1", "%begin 7 90 0", "a hook's output", "%end 7 90 0", "%begin 7 21 1", "n-ok",
                       "%end 7 21 1", "%begin 7 22 1", "n-end"});
        const auto [reply, notifications] = tmux::parse_control_reply(lines, "n");
        REQUIRE(reply.ok);
        REQUIRE(reply.output == join(body, "\n") + (body.empty() ? "" : "\n"));
        REQUIRE(notifications == Strings{"%sessions-changed"});
    }
}

TEST_CASE("an error block fails its request with the reason", "[tmux]") {
    const auto result = tmux::parse_control_reply(
        {"%begin 1 5 1", "can't find pane: %9", "%error 1 5 1", "%begin 1 6 1", "n-end"}, "n");
    CHECK_FALSE(result.reply.ok);
    CHECK(result.reply.error == "can't find pane: %9");
}

TEST_CASE("a control client is a hazard where this tmux could crash", "[tmux]") {
    const auto hazard = [](const char* version, int windows, int panes) {
        return !tmux::control_hazard(
                    tmux::parse_listing(formatted("S 1 {}\nP %0 $0 5  9 {} {} 0 1 \n", version, windows, panes)))
                    .empty();
    };
    CHECK_FALSE(hazard("3.3a", 1, 1));
    CHECK(hazard("3.3a", 1, 2));
    CHECK(hazard("3.6a", 2, 1));
    CHECK_FALSE(hazard("3.7c", 1, 2));
    CHECK(hazard("3.7c", 2, 1));
    CHECK(hazard("next-3.8", 2, 1));
    CHECK_FALSE(hazard("3.8", 2, 2));
}

TEST_CASE("a dead pane's status is its code or its signal", "[tmux]") {
    const auto listing = tmux::parse_listing(
        "P %1 $1 5 dead,3, 9 1 1 0 1 a\nP %2 $2 6 dead,,9 9 1 1 0 1 b\nP %3 $3 7 dead,, 9 1 1 0 1 c\n");
    CHECK(listing.panes[0].status == 3);
    CHECK(listing.panes[1].status == 137);
    CHECK((listing.panes[2].dead && !listing.panes[2].status));
}

} // namespace roost::test
