#include "roost/store/fields.h"
#include "roost/util/paths.h"
#include "roost/workspace/standings.h"

namespace roost::workspace {

// The JSON library finds these by the namespace of the type.
using store::from_json; // NOLINT(misc-unused-using-decls)
using store::to_json;   // NOLINT(misc-unused-using-decls)

template <class Io>
void fields(Io& io, Standing& standing) {
    io("head", standing.head);
    io("tree", standing.tree);
    io("skipped", standing.skipped);
    io("fork", standing.fork);
    io("ahead", standing.ahead);
    io("behind", standing.behind);
    io("main_clashes", standing.main_clashes);
    io("clashes", standing.clashes);

    // Paths are compared byte for byte, and JSON holds only UTF-8.
    std::string paths = to_hex(join({standing.paths.begin(), standing.paths.end()}, {"\0", 1}));
    io("paths", paths);
    if constexpr (std::is_same_v<Io, store::FieldReader>) {
        const Strings list = split(from_hex(paths), '\0');
        standing.paths = {list.begin(), list.end()};
    }
}

template <class Io>
void fields(Io& io, Standings& standings) {
    io("main_tips", standings.main_tips);
    io("agents", standings.agents);
}

namespace {

fs::path cache_file(const fs::path& common_dir) {
    return state_dir() / "standings" / (fingerprint(common_dir.native()) + ".json");
}

} // namespace

Standings load_standings(const fs::path& common_dir) {
    return store::load_or_default<Standings>(cache_file(common_dir));
}

void save_standings(const fs::path& common_dir, const Standings& standings) {
    const fs::path file = cache_file(common_dir);
    if (standings.agents.empty()) {
        fs::remove(file);
    } else {
        make_private_dir(file.parent_path());
        write_file(file, dump_json(standings));
    }
}

} // namespace roost::workspace
