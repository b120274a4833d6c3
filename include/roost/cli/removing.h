#pragma once

// What `sweep`, `clear` and `stop` share.

#include "roost/cli/verb.h"
#include "roost/fleet/removal.h"

namespace roost::cli {

/// Those of `sweep` and `clear`.
std::vector<Parameter> removal_parameters();

/// Plans, shows, asks once and removes, as the flags say.
Exit plan_and_remove(fleet::RemovalRequest::Kind kind, const Arguments& arguments);

void print_plan(const std::vector<fleet::Removal>& rows, bool json);

/// Prints what happened, and how to take it back.
Exit print_outcome(const std::vector<fleet::Removal>& rows, bool json);

bool can_ask();

/// For a verb that would ask, with nobody to answer.
[[noreturn]] void refuse_unasked(std::string_view verb);

} // namespace roost::cli
