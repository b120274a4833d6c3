#pragma once

#include <vector>

namespace roost {

/// Adds a row to a table at start-up, so that a verb or a service lives whole in one file.
/// Rows should be cheap, such as function pointers: every command pays for them.
template <class Row>
struct Registered {
    explicit Registered(Row row) { rows().push_back(row); }

    static std::vector<Row>& rows() {
        static std::vector<Row> all;
        return all;
    }
};

} // namespace roost
