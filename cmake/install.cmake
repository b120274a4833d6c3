# What `cmake --install` and the Debian package carry.
include(GNUInstallDirs)

set(man_page "${PROJECT_BINARY_DIR}/roost.1")
# Part of the program's own target, since the scripts build no other before an install.
add_custom_command(TARGET roost POST_BUILD COMMAND roost reference man > "${man_page}" BYPRODUCTS "${man_page}" VERBATIM)

set(share "${CMAKE_INSTALL_DATADIR}")
set_target_properties(roost PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS roost)
install(PROGRAMS tmux-plugin/roost.tmux DESTINATION "${share}/roost")
install(DIRECTORY skills DESTINATION "${share}/roost")
install(FILES "${man_page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)
install(FILES data/completions/roost.bash DESTINATION "${share}/bash-completion/completions" RENAME roost)
install(FILES data/completions/roost.fish DESTINATION "${share}/fish/vendor_completions.d")

# Debian's zsh reads site-functions only below /usr/local. The prefix is known only when installing.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${PROJECT_SOURCE_DIR}/data/completions/roost.zsh\"
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${share}/zsh/\${folder}\" RENAME _roost)")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The roost project" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION "roost gives each coding agent a tmux session, a git worktree and a branch.
It shows which agent needs you, parks the idle ones, and clears landed work
without losing a commit or a file.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libgit2 is loaded on first use, so dpkg-shlibdeps does not see it.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" libgit2_series "${libgit2_VERSION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "tmux (>= 3.3), git (>= 1:2.39), libgit2-${libgit2_series}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gh, openssh-client")
include(CPack)
