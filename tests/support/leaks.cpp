#include "support/leaks.h"

#include "support/catch.h"

namespace roost::test {

void report_leak(const std::string& what) {
    FAIL_CHECK("the test left something behind:\n" << what);
}

} // namespace roost::test
