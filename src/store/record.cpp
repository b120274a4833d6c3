#include "roost/store/record.h"

#include "roost/store/fields.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::store {

template <class Io>
void fields(Io& io, Tree& tree) {
    io("path", tree.path);
    io("branch", tree.branch);
    io("base", tree.base);
    io("main_hint", tree.main_hint);
    io("admin_dir", tree.admin_dir);
    io("token", tree.token);
    io("owns_branch", tree.owns_branch);
    io("stranger", tree.stranger);
    io("links", tree.links);
    io("copies", tree.copies);
}

template <class Io>
void fields(Io& io, Record& record) {
    io("id", record.id);
    io("task", record.task);
    io("agent", record.agent);
    io("model", record.model);
    io("args", record.args);
    io("exec", record.exec);
    io("project", record.project);
    io("git_dir", record.git_dir);
    io("dir", record.dir);
    io("tree", record.tree);
    io("shares_tree", record.shares_tree);
    io("adopted", record.adopted);
    io.nonzero("port", record.port);
    io.nonzero("ports", record.ports);
    io.nonzero("request", record.request);
    io("parent", record.parent);
    io("pinned", record.pinned);
    io("next_turn_note", record.next_turn_note);
    io.time("started", record.created);
    io.time("ended", record.ended);
    io("turns", record.turns);
    io("reported_model", record.usage.model);
    io("input_tokens", record.usage.input_tokens);
    io("output_tokens", record.usage.output_tokens);
    io("tools", record.usage.tools);
    io("errors", record.usage.errors);
}

namespace {

constexpr int current_format = 1;

fs::path meta_file(const std::string& id) {
    return record_dir(id) / "meta.json";
}

} // namespace

bool is_valid_id(std::string_view id) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return !id.empty() && id.size() <= 64 && id.find_first_not_of(allowed) == std::string_view::npos &&
           id.front() != '-' && id.front() != '.' && id.back() != '.' && !id.contains("..") && !id.ends_with(".lock");
}

fs::path records_dir() {
    return state_dir() / "agents";
}

fs::path record_dir(const std::string& id) {
    if (!is_valid_id(id)) {
        throw Error(formatted("\"{}\" cannot be an agent's id", id.substr(0, 80)),
                    "Use up to 64 letters, digits, dashes and underscores, not starting with a dash.", Exit::usage);
    }
    return records_dir() / id;
}

Strings record_ids() {
    Strings ids;
    for (const fs::path& folder : list_dir(records_dir())) {
        if (std::string id = folder.filename(); is_valid_id(id)) {
            ids.push_back(std::move(id));
        }
    }
    return ids;
}

std::string record_to_text(const Record& record) {
    Json json = record;
    json["format"] = current_format;
    json["duration"] = record.ended == 0 ? Json() : Json(static_cast<double>(record.ended - record.created) / 1000);
    return dump_json(json, true) + "\n";
}

Record record_from_text(std::string_view text, const std::string& what) {
    try {
        const Json json = parse_json(text, what);
        if (const int format = json.at("format"); format > current_format) {
            throw Error(formatted("{} has format {}, which is newer than this roost", what, format), "Upgrade roost.");
        }
        return json.get<Record>();
    } catch (const Json::exception&) {
        throw Error(what + " is damaged: a field is missing or has the wrong type");
    }
}

std::optional<Record> find_record(const std::string& id) {
    const fs::path file = meta_file(id);
    const auto text = read_file_if_present(file);
    if (!text) {
        return std::nullopt;
    }
    Record record = record_from_text(*text, file);
    record.id = id;
    return record;
}

Record load_record(const std::string& id) {
    if (auto record = find_record(id)) {
        return std::move(*record);
    }
    throw Error(formatted("no agent is called {}", id), "List the agents with `roost ls`.");
}

std::vector<Record> load_records(const std::function<void(const std::string&)>& on_damaged) {
    std::vector<Record> records;
    for (const std::string& id : record_ids()) {
        try {
            if (auto record = find_record(id)) {
                records.push_back(std::move(*record));
            }
        } catch (const Error& error) {
            if (on_damaged) {
                on_damaged(error.what());
            }
        }
    }
    return records;
}

void save_record(const Record& record) {
    make_private_dir(record_dir(record.id));
    write_file(meta_file(record.id), record_to_text(record));
}

Record update_record(const std::string& id, const std::function<void(Record&)>& change) {
    const FileLock lock(record_dir(id) / ".lock");
    Record record = load_record(id);
    change(record);
    write_file(meta_file(id), record_to_text(record));
    return record;
}

} // namespace roost::store
