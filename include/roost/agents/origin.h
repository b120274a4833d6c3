#pragma once

#include "roost/agents/launch.h"
#include "roost/config/adapter.h"

namespace roost::agents {

/// What the next launch must know of the last one: `launch.json` in the record's folder.
struct Origin {
    fs::path dir;
    Time launched = 0;
    bool continued = false;    ///< it opened a conversation that has history
    Strings callers_variables; ///< those of the adapter's `environment` that the caller had set otherwise
    fs::path program_home;     ///< where a program that cannot report its transcript keeps it

    // A copy that has had no turn may exist only in its program's memory, so it is made again.
    std::string fork;
    std::string fork_source;
    fs::path fork_transcript;
};

Origin load_origin(const std::string& id);
void note_launch(Origin origin, const config::Adapter& adapter, const store::Record& record, const Opening& opening,
                 const std::string& conversation);

/// The opening that gives what `wanted` means. A conversation without a turn cannot be resumed, so it begins again;
/// one that cannot be resumed in its new folder is copied there.
Opening workable_opening(const config::Adapter& adapter, const store::Record& record, const Origin& origin,
                         Opening wanted);

} // namespace roost::agents
