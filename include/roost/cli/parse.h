#pragma once

#include "roost/cli/verb.h"

namespace roost::cli {

/// A parameter's spelling, taken apart.
struct Shape {
    std::string name; ///< `--name`, `ID`, or `--`
    bool positional = false;
    bool takes_value = false;
    bool optional = true;
    bool repeated = false;
};

Shape shape_of(const Parameter& parameter);

/// The words after the verb's name. Nothing if they ask for help. Throws with `Exit::usage`.
std::optional<Arguments> parse_arguments(std::string_view name, const Verb& verb, Strings words);

} // namespace roost::cli
