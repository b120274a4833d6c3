#pragma once

#include "roost/util/text.h"

namespace roost::cli {

struct Candidate {
    std::string word;
    std::string help;
};

struct Completion {
    std::vector<Candidate> candidates;
    std::string_view shell_adds = "words"; ///< or `files`, or `folders`
};

/// What the last of `words`, a command line less the program's name, could become. Never starts the daemon.
Completion complete(Strings words);

} // namespace roost::cli
