#include "roost/forge/cache.h"

#include "roost/util/json.h"
#include "roost/util/paths.h"

namespace roost::forge {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, number, standing, title, url, head_branch, head_commit, base_branch,
                                   from_fork, head_owner, created, closed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, asked, requests)

Cache::Cache(const fs::path& project)
    : m_file(make_private_dir(state_dir() / "requests") / (fingerprint(project.native()) + ".json")),
      m_lock(fs::path(m_file).replace_extension(".lock")) {
    try {
        parse_json(read_file_if_present(m_file).value_or("{}"), m_file).get_to(m_findings);
    } catch (const std::exception&) {
        m_findings.clear(); // the forge can say it all again
    }
}

Finding& Cache::of(const Subject& subject) {
    // No branch has a colon in its name.
    return m_findings[subject.number != 0 ? ":" + std::to_string(subject.number) : subject.branch];
}

void Cache::save() {
    const Time forgotten = now() - Duration(std::chrono::days(365)).count();
    Json kept = Json::object();
    for (const auto& [key, finding] : m_findings) {
        if (finding.asked > forgotten) {
            kept[key] = finding;
        }
    }
    write_file(m_file, dump_json(kept));
}

} // namespace roost::forge
