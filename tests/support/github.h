#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "support/sandbox.h"

namespace roost::test {

/// A stand-in for GitHub's API, which the real gh reaches through a Unix socket in the sandbox.
/// Make it after `make_repository` and before the daemon starts: it gives `app` a remote that gh accepts.
class GitHub {
public:
    explicit GitHub(const Sandbox& sandbox);
    ~GitHub();

    /// Adds a pull request, or changes the one with that number. `fields` are GitHub's own: `state` (`OPEN`, the
    /// default, `MERGED` or `CLOSED`), `headRefOid`, `baseRefName`, `isCrossRepository`, `isDraft`, `reviewDecision`,
    /// `closedAt` and so on; `checks` is an array of check runs. Pushing `refs/pull/N/head` is up to the test.
    void set(int number, const std::string& branch, const Json& fields = Json::object());

    /// Answers with this HTTP status from now on; with `listings_only`, only when asked for the whole repository.
    void fail_with(int status, bool listings_only = false);

    /// While this is true, answers are held back.
    std::atomic<bool> stalled = false;
    std::atomic<int> queries = 0;

private:
    Fd m_socket;
    std::mutex m_mutex;
    std::map<int, Json, std::greater<>> m_requests;
    int m_status = 200;
    bool m_listings_only = false;
    std::thread m_server;

    void serve(const Fd& client);
    std::pair<int, Json> answer(const Json& variables);
    Json page(const Json& variables) const;
};

/// Ages what roost has cached about pull requests, as if that much time had passed.
void age_request_cache(Duration age = 2min);

} // namespace roost::test
