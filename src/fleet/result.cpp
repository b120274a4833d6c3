#include "roost/agents/gemini.h"
#include "roost/agents/machine.h"
#include "roost/agents/memory.h"
#include "roost/agents/transcript.h"
#include "roost/config/adapter.h"
#include "roost/fleet/turns.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"

namespace roost::fleet {
namespace {

using agents::Fact;
using store::State;

std::string pane_output(const std::string& id) {
    std::string output = read_file_if_present(store::record_dir(id) / "agent.log").value_or("");
    output.resize(output.size() - (output.ends_with('\n') ? 1 : 0));
    return output;
}

/// For a turn whose end only the screen showed.
std::string answer_in_transcript(const store::Record& record, const store::Status& status) {
    if (const auto found = agents::find_gemini_conversation(record, status)) {
        return found->text;
    }
    if (!path_taken(status.transcript)) {
        return {};
    }
    return agents::last_answer(config::find_adapter(config::load_settings(record.project), record.agent).transcript,
                               status.transcript);
}

Result result_of(store::AgentView agent, const store::Status& status) {
    const store::Record record = store::load_record(agent.id);
    Result result{.agent = std::move(agent)};
    const bool turn_open = recall(status, Fact::open) != 0;
    if (status.state == State::waiting) {
        return result;
    }
    if (store::is_finished(status.state) && (record.exec || turn_open || status.turns == 0 ||
                                             (status.exit && !status.reports && status.transcript.empty()))) {
        result.answer = record.exec || status.state == State::done ? pane_output(record.id) : "";
        result.failure = status.state == State::done ? "" : status.error.empty() ? status.evidence : status.error;
    } else if (!status.error.empty() || recall(status, Fact::interrupted) != 0) {
        result.failure = status.error.empty() ? "its turn was interrupted" : status.error;
    } else {
        result.answer = status.answer.empty() ? answer_in_transcript(record, status) : status.answer;
    }
    return result;
}

} // namespace

Result await_result(const std::string& id, Duration timeout) {
    store::AgentView agent;
    store::Status status;
    // The saved status holds the answer, and is never behind the view.
    const auto over = [&](const std::vector<store::AgentView>& agents) {
        agent = agents[0];
        status = store::load_status(id);
        return status.state == agent.state && agents::turn_is_over(status);
    };
    if (!ipc::wait_until({id}, over, timeout)) {
        throw Error(formatted("{} is still {}", id, store::name_of(agent.state)),
                    formatted("Go on waiting with `roost result {}`.", id), Exit::timed_out);
    }
    return result_of(std::move(agent), status);
}

} // namespace roost::fleet
