cmake_minimum_required(VERSION 4.4)
project(roost VERSION 0.1.0 DESCRIPTION "A tmux-native manager for parallel coding agents" LANGUAGES CXX)

option(ROOST_TESTS "Build the tests and benchmarks" OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "roost needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name a newer one in the CXX variable.")
endif()
# Another compiler's new warning should not stop a user's build.
string(REGEX MATCH "^GNU-16\\." tested_compiler "${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
string(COMPARE NOTEQUAL "${tested_compiler}" "" is_tested_compiler)
option(ROOST_WERROR "Treat warnings as errors" ${is_tested_compiler})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_SANITIZE "-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
# Relocating the sanitizers' tables would double the cost of each of the many commands that the tests run.
set(CMAKE_EXE_LINKER_FLAGS_SANITIZE -no-pie)
set(CMAKE_CXX_FLAGS_FUZZ "${CMAKE_CXX_FLAGS_SANITIZE} -fsanitize=fuzzer-no-link")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(toml_headers toml++/toml.h REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(ncursesw REQUIRED ncursesw)
pkg_check_modules(libgit2 REQUIRED libgit2>=1.5)

# Designated initialisers leave most fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers $<$<BOOL:${ROOST_WERROR}>:-Werror>)

include(cmake/embed.cmake)
include(cmake/groups.cmake)
roost_embed(embedded_source "${PROJECT_SOURCE_DIR}/data")

# An object library, because verbs and daemon services register themselves and an archive would drop them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*/*.cpp)
add_library(roost_core OBJECT ${sources} ${embedded_source})
target_include_directories(roost_core PUBLIC include)
target_include_directories(roost_core SYSTEM PRIVATE ${libgit2_INCLUDE_DIRS} ${ncursesw_INCLUDE_DIRS} ${toml_headers})
target_link_libraries(roost_core
  PUBLIC nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE PkgConfig::libuv PkgConfig::utf8proc ${ncursesw_LINK_LIBRARIES} CLI11::CLI11 ${CMAKE_DL_LIBS})
target_precompile_headers(roost_core PRIVATE cmake/precompiled.h)
roost_compile_in_groups(roost_core)
set_source_files_properties(src/git/content.cpp PROPERTIES COMPILE_DEFINITIONS ROOST_LIBGIT2_DIR="${libgit2_LIBDIR}")
set_source_files_properties(src/util/version.cpp PROPERTIES COMPILE_DEFINITIONS ROOST_VERSION="${PROJECT_VERSION}")

add_executable(roost src/main.cpp)
target_link_libraries(roost PRIVATE roost_core)
# The compiler's C++ library may be newer than the system's, and the program also starts sooner without loading it.
# So no C++ library is linked dynamically: toml++ is used as headers alone.
target_link_options(roost PRIVATE $<$<CONFIG:Release>:-static-libstdc++ -static-libgcc>)

include(cmake/install.cmake)

if(ROOST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
