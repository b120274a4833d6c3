#pragma once

#include "roost/cli/verb.h"

namespace roost::cli {

/// The verbs that users call, by topic and then by name.
std::vector<VerbRow> public_verbs();
std::string_view title_of(Topic topic);

/// `roost new [TASK] [OPTIONS] [-- ARGS]`.
std::string usage_line(std::string_view name, const Verb& verb);

std::string main_help();
std::string verb_help(std::string_view name, const Verb& verb);

} // namespace roost::cli
