# Compiles the files of each folder twelve at a time. Most of a small file's cost is templates that all of them need.
# The private names of files in one folder must therefore differ. -DROOST_GROUPS=OFF compiles each file alone.
option(ROOST_GROUPS "Compile several files at a time" ON)

function(roost_compile_in_groups target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ROOST_GROUPS} UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    list(APPEND seen_in_${folder} "${file}")
    list(LENGTH seen_in_${folder} position)
    math(EXPR group "(${position} - 1) / 12")
    set_source_files_properties("${file}" PROPERTIES UNITY_GROUP ${folder}_${group})
  endforeach()
endfunction()
