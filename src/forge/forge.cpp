#include "roost/forge/forge.h"

#include <algorithm>

#include "roost/forge/cache.h"
#include "roost/forge/tool.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/process.h"

namespace roost::forge {
namespace {

constexpr Time fresh_for = Duration(1min).count();
constexpr Time clock_error = Duration(10min).count();

/// Keeps a large fleet in a busy repository within the forge's rate limit. The rest come with the next query.
constexpr std::size_t most_single_queries = 40;
constexpr std::size_t most_pages = 10;

/// Calls `use` with gh, else glab. False if neither is installed and knows the repository.
bool with_tool(const std::function<void(const Tool&)>& use) {
    std::optional<Error> failure;
    for (const Tool& tool : {github_tool(), gitlab_tool()}) {
        try {
            if (find_program(tool.program)) {
                use(tool);
                return true;
            }
        } catch (const NotThisForge&) {
            continue;
        } catch (const Error& error) {
            failure = failure.value_or(error);
        }
    }
    if (failure) {
        throw *failure;
    }
    return false;
}

/// The finding's requests that are this subject's: open ones first, then the newest.
std::vector<Request> requests_of(const Subject& subject, const Finding& finding) {
    std::vector<Request> requests = finding.requests;
    std::erase_if(requests, [&](const Request& request) {
        // GitHub's times are cut to the second.
        return subject.number == 0 && request.ended() && request.closed > 0 && request.closed + 1000 <= subject.started;
    });
    std::ranges::sort(requests, {}, [](const Request& request) { return std::pair(request.ended(), -request.number); });
    return requests;
}

bool is_settled(const Subject& subject, const Finding& finding) {
    const std::vector<Request> requests = requests_of(subject, finding);
    const Time age = now() - finding.asked;
    return (age >= 0 && age < fresh_for) || (!requests.empty() && requests.front().ended());
}

/// Brings the cache up to date for some subjects, with as few calls to the forge as will do.
class Query {
public:
    Query(const Tool& tool, const fs::path& project, Cache& cache, std::vector<Subject> subjects)
        : m_tool(tool), m_project(project), m_cache(cache), m_left(std::move(subjects)) {}

    void run() {
        const std::size_t newest = take_first_page();
        const std::size_t pages = newest / page_size + 1;
        if (!m_left.empty() && newest > 0 && pages <= most_pages) {
            take_listing(most_pages * page_size);
        }
        ask_singly();
    }

private:
    const Tool& m_tool;
    const fs::path& m_project;
    Cache& m_cache;
    std::vector<Subject> m_left;
    Time m_started = now();
    std::optional<std::string> m_remotes;

    /// Anyone's fork can have a branch of the same name, so one counts only if it is a remote here.
    bool matches(const Subject& subject, const Request& request) {
        if (subject.number != 0) {
            return request.number == subject.number;
        }
        if (request.head_branch != subject.branch || !request.from_fork) {
            return request.head_branch == subject.branch;
        }
        if (!m_remotes) {
            m_remotes = replace_all(remote_addresses(m_project), ":", "/");
        }
        return !request.head_owner.empty() && (*m_remotes).contains("/" + to_lower(request.head_owner) + "/");
    }

    std::vector<Request> matching(const Subject& subject, const std::vector<Request>& listing) {
        std::vector<Request> found;
        std::ranges::copy_if(listing, std::back_inserter(found),
                             [&](const Request& request) { return matches(subject, request); });
        return found;
    }

    /// Takes what a listing that stops at `oldest` says about a subject. False if older requests could change that.
    bool take_partial(const Subject& subject, std::vector<Request> found, const Request& oldest) {
        Finding& finding = m_cache.of(subject);
        if (found.empty() && oldest.created > finding.asked - clock_error) {
            return false;
        }
        for (const Request& known : finding.requests) {
            if (std::ranges::count(found, known.number, &Request::number) == 0) {
                if (!known.ended()) {
                    return false;
                }
                found.push_back(known);
            }
        }
        finding = {m_started, std::move(found)};
        return true;
    }

    /// Returns the highest number listed.
    std::size_t take_listing(std::size_t limit) {
        const std::vector<Request> listing = m_tool.list(m_project, limit, "");
        std::erase_if(m_left, [&](const Subject& subject) {
            if (listing.size() >= limit) {
                return take_partial(subject, matching(subject, listing), listing.back());
            }
            m_cache.of(subject) = {m_started, matching(subject, listing)};
            return true;
        });
        return listing.empty() ? 0 : std::ranges::max(listing, {}, &Request::number).number;
    }

    std::size_t take_first_page() {
        try {
            return take_listing(page_size);
        } catch (const Error& error) {
            // GitHub gives up on a page whose requests have very many checks, yet answers for one branch.
            if (!std::string_view(error.what()).contains("HTTP 502") &&
                !std::string_view(error.what()).contains("HTTP 504")) {
                throw;
            }
            return 0;
        }
    }

    void ask_singly() {
        std::ranges::sort(m_left, {}, [&](const Subject& subject) { return m_cache.of(subject).asked; });
        std::vector<std::vector<Request>> listings(std::min(m_left.size(), most_single_queries));
        const auto ask_one = [&](std::size_t index) {
            const Subject& subject = m_left[index];
            listings[index] = subject.number != 0 ? std::vector{m_tool.view(m_project, subject.number)}
                                                  : m_tool.list(m_project, page_size, subject.branch);
        };
        parallel_for(listings.size(), ask_one, 8);
        for (std::size_t index = 0; index < listings.size(); ++index) {
            m_cache.of(m_left[index]) = {m_started, matching(m_left[index], listings[index])};
        }
    }
};

} // namespace

Answer find_requests(const fs::path& project, const std::vector<Subject>& subjects) {
    Answer answer;
    if (subjects.empty() || !has_tool()) {
        return answer;
    }
    Cache cache(project);
    std::vector<Subject> outdated = subjects;
    std::erase_if(outdated, [&](const Subject& subject) { return is_settled(subject, cache.of(subject)); });
    try {
        // That no tool knows the repository is not cached: with another caller's login one might.
        if (!outdated.empty() && with_tool([&](const Tool& tool) { Query(tool, project, cache, outdated).run(); })) {
            cache.save();
        }
    } catch (const Error& error) {
        answer.problem = error.what();
    }
    for (const Subject& subject : subjects) {
        if (std::vector<Request> requests = requests_of(subject, cache.of(subject)); !requests.empty()) {
            answer.requests.emplace(subject.branch, std::move(requests));
        }
    }
    return answer;
}

Request fetch_request(const fs::path& project, int number) {
    const std::string failure = formatted("cannot look up pull request {}", number);
    if (!has_tool()) {
        throw Error(failure + ": neither gh nor glab is on PATH",
                    "Install gh for GitHub or glab for GitLab, and log in with it.");
    }
    Request request;
    try {
        if (with_tool([&](const Tool& tool) { request = tool.view(project, number); })) {
            return request;
        }
    } catch (const Error& error) {
        throw Error(formatted("{}: {}", failure, error.what()), error.hint());
    }
    throw Error(formatted("{}: {} has no remote on a forge that gh or glab knows", failure, show_path(project)),
                "`git remote -v` lists the remotes; `gh auth login` or `glab auth login` adds a forge.");
}

} // namespace roost::forge
