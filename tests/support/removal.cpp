#include "support/removal.h"

#include "roost/store/record.h"
#include "roost/util/format.h"

namespace roost::test {

RemovalBox::RemovalBox() {
    make_repository();
}

fs::path RemovalBox::finished(const std::string& id, const Strings& more_args) const {
    Strings args{"new", "--name", id, "exit: 0"};
    append(args, more_args);
    wait_for(ok(args), "done");
    return tree(id);
}

fs::path RemovalBox::tree(const std::string& id) const {
    if (const auto record = store::find_record(id); record && record->tree) {
        m_trees[id] = record->tree->path;
    }
    return m_trees[id];
}

std::string RemovalBox::play(const std::string& script) const {
    return sh(formatted("W={}; squash() {{ git merge -q --squash ${{1:-roost/a}} >&2; git commit -qm squash; }}; {}",
                        shell_quote(tree("a").native()), script),
              app);
}

Json RemovalBox::row(Strings args, const std::string& id) const {
    args.emplace_back("--force");
    for (const Json& found : json(args)) {
        if (found["id"] == id) {
            return found;
        }
    }
    return nullptr;
}

bool RemovalBox::has_branch(const std::string& name) const {
    return run({.argv = {"git", "show-ref", "-q", "--verify", "refs/heads/" + name}, .dir = app}).ok();
}

bool RemovalBox::has_record(const std::string& id) const {
    return roost({"status", id}).ok();
}

void RemovalBox::collect_garbage() const {
    sh("git reflog expire --expire-unreachable=now --all; git gc -q --prune=now", app);
}

std::map<std::string, std::string> read_tree(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        const std::string path = entry.path().lexically_relative(folder);
        if (entry.is_symlink()) {
            files[path] = "link " + fs::read_symlink(entry).string();
        } else if (entry.is_regular_file()) {
            files[path] = formatted("{:o} {}", static_cast<int>(entry.status().permissions()), read_file(entry));
        }
    }
    return files;
}

} // namespace roost::test
