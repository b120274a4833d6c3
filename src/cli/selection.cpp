#include "roost/cli/selection.h"

#include <algorithm>

namespace roost::cli {

Strings ids_or_caller(const Arguments& arguments) {
    Strings ids = arguments.has("ID") ? arguments.values("ID") : Strings{""};
    std::ranges::transform(ids, ids.begin(), fleet::resolve_id);
    return ids;
}

std::optional<fleet::Filter> filter_of(const Arguments& arguments) {
    if (!arguments.has("--dir") && !arguments.has("--project") && !arguments.has("--group")) {
        return std::nullopt;
    }
    return fleet::Filter{arguments.value("--dir"), arguments.value("--project"), arguments.value("--group")};
}

} // namespace roost::cli
