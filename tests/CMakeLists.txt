find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB test_sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp e2e/*.cpp)
add_executable(roost_tests ${test_sources})
add_dependencies(roost_tests roost)
target_include_directories(roost_tests PRIVATE .)
target_link_libraries(roost_tests PRIVATE roost_core Catch2::Catch2WithMain)
target_compile_options(roost_tests PRIVATE -O0)
target_precompile_headers(roost_tests PRIVATE ../cmake/precompiled.h support/catch.h)
roost_compile_in_groups(roost_tests)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "ROOST_BINARY=\"$<TARGET_FILE:roost>\";ROOST_SOURCE=\"${PROJECT_SOURCE_DIR}\"")

# Tests tagged [carrier] run once on each carrier. The rest run as roost would choose.
catch_discover_tests(roost_tests TEST_SPEC "~[carrier]~[.]" PROPERTIES TIMEOUT 900)
catch_discover_tests(roost_tests TEST_SPEC "[carrier]~[.]" TEST_SUFFIX " (control)" PROPERTIES TIMEOUT 900)
catch_discover_tests(roost_tests TEST_SPEC "~[.][carrier]" TEST_SUFFIX " (batch)"
  PROPERTIES TIMEOUT 900 ENVIRONMENT ROOST_TEST_CARRIER=batch)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(roost_bench EXCLUDE_FROM_ALL ${bench_sources} support/sandbox.cpp support/ssh_host.cpp)
add_dependencies(roost_bench roost)
target_include_directories(roost_bench PRIVATE .)
target_link_libraries(roost_bench PRIVATE roost_core)
target_precompile_headers(roost_bench PRIVATE ../cmake/precompiled.h)

# Links only in the Fuzz build type, with clang: see scripts/fuzz.
add_executable(roost_fuzz EXCLUDE_FROM_ALL fuzz/entry.cpp support/parsers.cpp)
target_include_directories(roost_fuzz PRIVATE .)
target_link_libraries(roost_fuzz PRIVATE roost_core -fsanitize=fuzzer)
