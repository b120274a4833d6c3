# Writes a source file that holds every file under `folder`, for `roost::embedded_files()`.
function(roost_embed result folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*")
  set(rows "")
  foreach(name IN LISTS files)
    file(READ "${folder}/${name}" content)
    string(APPEND rows "        {\"${name}\", R\"embedded(${content})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${name}")
  endforeach()
  set(source "${PROJECT_BINARY_DIR}/embedded.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "roost/util/embedded.h"

const std::map<std::string_view, std::string_view>& roost::embedded_files() {
    static const std::map<std::string_view, std::string_view> files{
@rows@    };
    return files;
}
]])
  set(${result} "${source}" PARENT_SCOPE)
endfunction()
