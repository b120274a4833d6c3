#include "roost/fleet/records.h"
#include "roost/ipc/client.h"
#include "roost/tmux/commands.h"
#include "roost/tmux/server.h"

namespace roost::fleet {

std::string pane_output(const std::string& id) {
    if (is_live(store::load_status(id).state)) {
        const store::AgentView agent = ipc::get_agent(id, true);
        if (!agent.pane.empty()) {
            const std::string text = tmux::ask(agent.socket, tmux::capture_history(agent.pane, 2000)).output;
            return text.substr(0, text.find_last_not_of(" \n") + 1);
        }
    }
    return read_file_if_present(store::record_dir(id) / "agent.log").value_or("");
}

} // namespace roost::fleet
