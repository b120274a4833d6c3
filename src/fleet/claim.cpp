#include "roost/fleet/claim.h"

#include "roost/ipc/client.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/make_tree.h"

namespace roost::fleet {
namespace {

// Each claim is a folder with these files.
constexpr const char* lock_file = "lock";
constexpr const char* tree_file = "tree";         // what was present, as one digit, then the record
constexpr const char* owned_file = "owned";       // the record's folder is this start's
constexpr const char* earlier_folder = "earlier"; // the record that was set aside

fs::path journals_dir() {
    return state_dir() / "starts";
}

fs::path journal(const std::string& id) {
    return journals_dir() / id;
}

/// Held for a moment whenever a journal appears or goes, so that none is seen without its lock.
FileLock lock_journals() {
    make_private_dir(store::records_dir());
    return FileLock(make_private_dir(run_dir()) / "starts.lock");
}

bool make_record_dir(const std::string& id) {
    if (!fs::create_directory(store::record_dir(id), store::records_dir())) {
        return false;
    }
    write_file(journal(id) / owned_file, "");
    return true;
}

bool has_record(const std::string& id) {
    return path_taken(store::record_dir(id) / "meta.json");
}

struct Noted {
    store::Record record;
    workspace::TreePlan plan;
};

std::optional<Noted> read_noted(const std::string& id) {
    const fs::path file = journal(id) / tree_file;
    const std::string text = read_file_if_present(file).value_or("");
    if (text.empty()) {
        return std::nullopt;
    }
    const store::Record record = store::record_from_text(text.substr(1), file);
    return Noted{record, {record.tree.value(), static_cast<workspace::Present>(text[0] - '0')}};
}

} // namespace

std::optional<Claim> Claim::take(const std::string& id) {
    auto lock = FileLock::try_lock(make_private_dir(journal(id)) / lock_file);
    return lock ? std::optional(Claim(id, std::move(*lock))) : std::nullopt;
}

Claim Claim::fresh(const std::string& stem, const std::function<bool(const std::string&)>& usable) {
    const FileLock lock = lock_journals();
    for (int attempt = 1;; ++attempt) {
        const std::string id = attempt == 1 ? stem : formatted("{}-{}", stem, attempt);
        if (path_taken(store::record_dir(id)) || path_taken(journal(id)) || !usable(id)) {
            continue;
        }
        if (auto claim = take(id); claim && make_record_dir(id)) {
            return std::move(*claim);
        }
        fs::remove_all(journal(id));
    }
}

Claim Claim::exact(const std::string& id) {
    store::record_dir(id);
    const FileLock lock = lock_journals();
    auto claim = path_taken(journal(id)) ? std::nullopt : take(id);
    if (!claim) {
        throw Error(formatted("another command is starting {}", id), "Wait for it, or choose another name.");
    }
    make_record_dir(id);
    return std::move(*claim);
}

void Claim::note_tree(const store::Record& record, workspace::Present present) const {
    write_file(journal(m_id) / tree_file, std::to_string(static_cast<int>(present)) + store::record_to_text(record));
}

void Claim::publish(const store::Record& record) const {
    if (!path_taken(journal(m_id) / owned_file)) {
        fs::rename(store::record_dir(m_id), journal(m_id) / earlier_folder);
        ipc::reload({m_id});
        make_record_dir(m_id);
    }
    store::save_record(record);
}

void Claim::keep() const {
    if (const fs::path aside = journal(m_id) / earlier_folder; path_taken(aside)) {
        const fs::path shelf = store::record_dir(m_id) / earlier_folder;
        if (path_taken(aside / earlier_folder)) {
            fs::rename(aside / earlier_folder, shelf);
        }
        fs::rename(aside, make_private_dir(shelf) / format_time(now()));
    }
    release();
}

void Claim::undo_tree() const {
    if (const auto noted = read_noted(m_id)) {
        workspace::unmake_tree(noted->record.git_dir, noted->plan);
        fs::remove(journal(m_id) / tree_file);
    }
}

void Claim::undo() const {
    const fs::path folder = store::record_dir(m_id);
    const fs::path aside = journal(m_id) / earlier_folder;
    const bool owned = path_taken(journal(m_id) / owned_file);
    const bool published = (owned && has_record(m_id)) || path_taken(aside);
    if (std::error_code gone; owned) {
        fs::rename(folder, journal(m_id) / "discarded", gone);
        fs::remove(journal(m_id) / owned_file);
    }
    undo_tree();
    try {
        if (published) {
            ipc::reload({m_id});
        }
    } catch (const Error&) {
        // A daemon that cannot be reached has nothing to forget.
    }
    if (path_taken(aside)) {
        fs::rename(aside, folder);
        ipc::wake(m_id);
    }
    release();
}

void Claim::release() const {
    const FileLock lock = lock_journals();
    fs::remove_all(journal(m_id));
}

void Claim::settle(Console& console) const {
    if (path_taken(journal(m_id) / owned_file) && has_record(m_id)) {
        return keep();
    }
    auto noted = read_noted(m_id);
    if (!noted || noted->plan.present == workspace::Present::tree ||
        !workspace::was_worked_in(noted->record.git_dir, noted->plan, fs::last_write_time(journal(m_id) / tree_file))) {
        return undo();
    }
    store::Tree& tree = *noted->record.tree;
    tree.admin_dir = workspace::find_admin_dir(noted->record.git_dir, "roost-token", tree.token);
    if (!tree.admin_dir.empty()) {
        write_file(workspace::unready_mark(tree), "");
    }
    if (has_record(m_id)) {
        store::update_record(m_id, [&](store::Record& record) { record.tree = tree; });
    } else {
        publish(noted->record);
    }
    keep();
    ipc::reload({m_id});
    console.warn(formatted("the start of {0} was cut short, and its tree has changed, so it is kept as a stopped "
                           "agent. `roost stop {0}` removes it",
                           m_id));
}

void settle_abandoned_starts(Console& console) {
    for (const std::string& id : claimed_ids()) {
        try {
            const auto claim = [&] {
                const FileLock lock = lock_journals();
                return path_taken(journal(id)) ? Claim::take(id) : std::nullopt;
            }();
            if (claim) {
                claim->settle(console);
            }
        } catch (const std::exception& error) {
            console.warn(formatted("cannot clean up after the start of {}: {}", id, error.what()));
        }
    }
}

Strings claimed_ids() {
    Strings ids;
    for (const fs::path& folder : list_dir(journals_dir())) {
        if (store::is_valid_id(folder.filename().native())) {
            ids.push_back(folder.filename());
        }
    }
    return ids;
}

} // namespace roost::fleet
