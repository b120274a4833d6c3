#pragma once

// The same fields stand in `insights.json` and in an agent's view.

#include "roost/store/fields.h"
#include "roost/store/insights.h"

namespace roost::store {

template <class Io>
void fields(Io& io, RequestInsight& request) {
    io("number", request.number);
    io("standing", request.standing);
    io("title", request.title);
    io("url", request.url);
}

template <class Io>
void fields(Io& io, Insights& insights) {
    io("dirty", insights.dirty);
    io("added", insights.added);
    io("removed", insights.removed);
    io("ahead", insights.ahead);
    io("behind", insights.behind);
    io("conflicts", insights.conflicts);
    io("requests", insights.requests);
}

} // namespace roost::store
