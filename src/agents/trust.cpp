#include "roost/agents/trust.h"

#include <thread>

#include "roost/agents/gemini.h"
#include "roost/store/fields.h"
#include "roost/util/console.h"
#include "roost/util/environment.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::agents {
namespace {

constexpr const char* accepted = "hasTrustDialogAccepted";

fs::path folder_from(const char* variable, const fs::path& otherwise) {
    return env(variable).empty() ? otherwise : fs::path(env(variable));
}

fs::path claude_file() {
    return folder_from("CLAUDE_CONFIG_DIR", home_dir()) / ".claude.json";
}

/// Names the file in which roost entered the tree. It goes by the tree, which several agents may share.
fs::path receipt_file(const fs::path& tree) {
    return state_dir() / "trusted" / fingerprint(tree.native());
}

/// The lock that claude takes for its file: a folder beside it, stale after ten seconds.
class ClaudeLock {
public:
    explicit ClaudeLock(const fs::path& file) : m_folder(file.native() + ".lock") {
        std::error_code gone;
        while (!fs::create_directory(m_folder)) {
            if (const auto taken = fs::last_write_time(m_folder, gone);
                !gone && std::chrono::abs(fs::file_time_type::clock::now() - taken) > 10s) {
                fs::remove(m_folder);
            }
            std::this_thread::sleep_for(10ms);
        }
    }
    ClaudeLock(const ClaudeLock&) = delete;
    ClaudeLock& operator=(const ClaudeLock&) = delete;
    ~ClaudeLock() {
        std::error_code ignored;
        fs::remove(m_folder, ignored);
    }

private:
    fs::path m_folder;
};

/// Keeps the order of keys, and a link that the file may be.
void edit_claude_projects(const fs::path& file, const std::function<void(nlohmann::ordered_json&)>& change) {
    make_private_dir(file.parent_path());
    const ClaudeLock lock(file);
    auto settings = nlohmann::ordered_json::parse(read_file_if_present(file).value_or("{}"), nullptr, false);
    if (!settings.is_object() || !settings.value("projects", nlohmann::ordered_json::object()).is_object()) {
        throw Error(formatted("cannot trust the tree: {} is not the JSON that claude writes", show_path(file)),
                    "Repair that file, or set trust = false.");
    }
    const auto before = settings;
    change(settings["projects"]);
    if (settings != before) {
        write_file(fs::weakly_canonical(file), settings.dump(2));
    }
}

bool claude_trusts(const fs::path& dir, const fs::path& project) {
    const Json settings = store::load_or_default<Json>(claude_file());
    const auto trusts = [&](const fs::path& folder) {
        const auto entry = Json::json_pointer("/projects") / folder.native() / accepted;
        return settings.contains(entry) && settings[entry] == true;
    };
    // A folder's trust reaches down, but not into a repository.
    for (fs::path folder = dir; project.empty() && folder != folder.parent_path(); folder = folder.parent_path()) {
        if (trusts(folder)) {
            return true;
        }
    }
    return trusts(dir) || trusts(project);
}

bool codex_trusts(const fs::path& dir, const fs::path& project) {
    const fs::path file = folder_from("CODEX_HOME", home_dir() / ".codex") / "config.toml";
    const config::Value settings = config::parse_document(read_file_if_present(file).value_or(""), show_path(file));
    const auto at = [](const config::Value& table, const std::string& key) {
        const auto found = std::ranges::find(table.items, key, &config::Value::key);
        return found != table.items.end() ? *found : config::Value{};
    };
    return std::ranges::any_of(Strings{dir, project}, [&](const std::string& folder) {
        return !at(at(at(settings, "projects"), folder), "trust_level").text.empty();
    });
}

bool gemini_trusts(const fs::path& dir) {
    const Json settings = store::load_or_default<Json>(gemini_home() / "settings.json");
    const Json::json_pointer asks("/security/folderTrust/enabled");
    const Json folders = store::load_or_default<Json>(gemini_home() / "trustedFolders.json");
    bool decided = env("GEMINI_CLI_TRUST_WORKSPACE") == "true" || (settings.contains(asks) && settings[asks] == false);
    for (const auto& rule : folders.items()) {
        const fs::path folder = rule.key();
        decided = decided || is_within(dir, rule.value() == "TRUST_PARENT" ? folder.parent_path() : folder);
    }
    return decided;
}

} // namespace

bool may_trust(const config::Settings& settings, const store::Record& record) {
    return settings.trust && record.tree && !record.tree->token.empty() && !record.tree->stranger;
}

void grant_trust(const config::Adapter& adapter, const store::Record& record) {
    if (adapter.trust_store != "claude" || !adapter.trust.empty() || !record.tree) {
        return;
    }
    const std::string tree = record.tree->path;
    const fs::path file = claude_file();
    edit_claude_projects(file, [&](nlohmann::ordered_json& projects) {
        if (projects[tree][accepted] != true) {
            make_private_dir(receipt_file(tree).parent_path());
            write_file(receipt_file(tree), file.native());
            projects[tree][accepted] = true;
        }
    });
}

bool is_trusted(const config::Adapter& adapter, const fs::path& dir, const fs::path& project) {
    return adapter.trust_store == "claude"   ? claude_trusts(dir, project)
           : adapter.trust_store == "codex"  ? codex_trusts(dir, project)
           : adapter.trust_store == "gemini" ? gemini_trusts(dir)
                                             : true;
}

void forget_trust(const store::Record& record) {
    if (!record.tree) {
        return;
    }
    try {
        const fs::path& tree = record.tree->path;
        if (const auto file = read_file_if_present(receipt_file(tree)); file && path_taken(*file)) {
            edit_claude_projects(*file, [&](nlohmann::ordered_json& projects) {
                projects = projects.is_null() ? nlohmann::ordered_json::object() : projects;
                projects.erase(tree.native());
            });
        }
        fs::remove(receipt_file(tree));
    } catch (const std::exception& error) {
        terminal_console().warn(formatted("the tree of {} is still trusted: {}", record.id, error.what()));
    }
}

} // namespace roost::agents
