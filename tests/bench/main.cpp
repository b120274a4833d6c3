#include <print>

#include "bench/bench.h"
#include "support/leaks.h"

namespace {
bool failed = false;
} // namespace

void roost::test::report_leak(const std::string& what) {
    std::print(stderr, "left behind: {}\n", what);
    failed = true;
}

int main(int argc, char** argv) {
    using namespace roost;
    const Strings wanted(argv + 1, argv + argc);
    auto benchmarks = bench::RegisteredBenchmark::rows();
    std::ranges::sort(benchmarks, {}, &bench::Benchmark::name);
    const auto is_known = [&](const std::string& name) {
        return std::ranges::count(benchmarks, name, &bench::Benchmark::name) > 0;
    };
    if (!std::ranges::all_of(wanted, is_known)) {
        for (const bench::Benchmark& benchmark : benchmarks) {
            std::print("{}\n", benchmark.name);
        }
        return wanted == Strings{"--list"} ? 0 : 64;
    }
    std::print("| What | roost | Baseline | Ratio | Target |\n|---|--:|--:|--:|---|\n");
    for (const bench::Benchmark& benchmark : benchmarks) {
        try {
            if (wanted.empty() ? benchmark.by_default : std::ranges::contains(wanted, benchmark.name)) {
                benchmark.run();
            }
        } catch (const std::exception& error) {
            std::print(stderr, "{} failed: {}\n", benchmark.name, error.what());
            failed = true;
        }
    }
    return failed ? 1 : 0;
}
