#include "support/github.h"

#include <array>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "roost/ipc/connection.h"
#include "roost/util/format.h"
#include "roost/util/loop.h"
#include "roost/util/paths.h"

namespace roost::test {
namespace {

/// The head and body of one HTTP request whose body is JSON.
std::pair<std::string, Json> read_request(const Fd& client) {
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(client.get(), buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), size);
        if (const std::size_t end = text.find("\r\n\r\n"); end != std::string::npos && Json::accept(text.substr(end))) {
            return {text.substr(0, end), Json::parse(text.substr(end))};
        }
    }
    return {text, Json::object()};
}

Json rollup_of(const Json& checks) {
    const Json commit{{"commit", {{"statusCheckRollup", {{"contexts", {{"nodes", checks}}}}}}}};
    return {{"nodes", Json::array({commit})}};
}

} // namespace

GitHub::GitHub(const Sandbox& sandbox) : m_socket(ipc::listen_socket(make_private_dir(sandbox.root / "github"))) {
    const fs::path config = make_private_dir(sandbox.home / ".config/gh");
    write_file(config / "config.yml",
               formatted("version: \"1\"\nhttp_unix_socket: {}\n", list_dir(sandbox.root / "github").at(0).string()));
    write_file(config / "hosts.yml", "github.localhost:\n  user: me\n  oauth_token: secret\n");
    // gh falls back on the push address, and git keeps fetching from the folder.
    sandbox.sh("git remote add forge ../origin; git config remote.forge.skipFetchAll true\n"
               "git remote set-url --push forge http://github.localhost/me/app.git",
               sandbox.app);
    fcntl(m_socket.get(), F_SETFL, 0);
    m_server = std::thread([this] {
        while (const Fd client{accept4(m_socket.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
            loop::guarded([&] { serve(client); });
        }
    });
}

GitHub::~GitHub() {
    stalled = false;
    shutdown(m_socket.get(), SHUT_RDWR);
    m_server.join();
}

void GitHub::set(int number, const std::string& branch, const Json& fields) {
    Json request{{"number", number},
                 {"state", "OPEN"},
                 {"title", formatted("Request {}", number)},
                 {"url", formatted("http://github.localhost/me/app/pull/{}", number)},
                 {"headRefName", branch},
                 {"baseRefName", "main"},
                 {"headRepositoryOwner", {{"login", fields.value("isCrossRepository", false) ? "stranger" : "me"}}},
                 {"createdAt", format_time(now())},
                 {"closedAt", fields.value("state", "OPEN") == "OPEN" ? Json() : Json(format_time(now()))},
                 {"statusCheckRollup", rollup_of(fields.value("checks", Json::array()))}};
    request.update(fields);
    const std::lock_guard lock(m_mutex);
    m_requests[number] = request;
}

void GitHub::fail_with(int status, bool listings_only) {
    const std::lock_guard lock(m_mutex);
    m_status = status;
    m_listings_only = listings_only;
}

void GitHub::serve(const Fd& client) {
    const auto [head, query] = read_request(client);
    ++queries;
    wait_until("the test to let the answer go", [&] { return !stalled; });
    const auto [status, reply] = head.contains("token secret") ? answer(query.at("variables"))
                                                               : std::pair(401, Json{{"message", "Bad credentials"}});
    const std::string body = dump_json(reply);
    write_all(client.get(),
              formatted("HTTP/1.1 {} -\r\nContent-Type: application/json\r\nContent-Length: {}\r\n"
                        "Connection: close\r\n\r\n{}",
                        status, body.size(), body),
              "gh");
}

std::pair<int, Json> GitHub::answer(const Json& variables) {
    const std::lock_guard lock(m_mutex);
    const int number = variables.value("pr_number", 0);
    if (m_status != 200 && (!m_listings_only || (number == 0 && !variables.contains("headBranch")))) {
        return {m_status, {{"message", "Something went wrong"}}};
    }
    if (number == 0) {
        return {200, {{"data", {{"repository", {{"pullRequests", page(variables)}}}}}}};
    }
    if (m_requests.contains(number)) {
        return {200, {{"data", {{"repository", {{"pullRequest", m_requests[number]}}}}}}};
    }
    const Json error{{"message", formatted("Could not resolve to a PullRequest with the number of {}.", number)}};
    return {200, {{"errors", Json::array({error})}}};
}

Json GitHub::page(const Json& variables) const {
    const std::string branch = string_at(variables, "headBranch");
    const auto after = parse_integer(string_at(variables, "endCursor"));
    Json page{{"nodes", Json::array()}, {"pageInfo", {{"hasNextPage", false}}}};
    for (const auto& [number, request] : m_requests) {
        if ((after && number >= *after) || (!branch.empty() && request["headRefName"] != branch)) {
            continue;
        }
        if (page["nodes"].size() == variables["limit"]) {
            page["pageInfo"] = {{"hasNextPage", true}, {"endCursor", page["nodes"].back()["number"].dump()}};
            break;
        }
        page["nodes"].push_back(request);
    }
    return page;
}

void age_request_cache(Duration age) {
    for (fs::path file : list_dir(state_dir() / "requests")) {
        if (file.extension() == ".lock") {
            // A refresh that is under way would otherwise write its older answer afterwards.
            const FileLock lock(file);
            file.replace_extension(".json");
            Json findings = parse_json(read_file_if_present(file).value_or("{}"), file);
            for (Json& finding : findings) {
                finding["asked"] = finding["asked"].get<Time>() - age.count();
            }
            write_file(file, dump_json(findings));
        }
    }
}

} // namespace roost::test
