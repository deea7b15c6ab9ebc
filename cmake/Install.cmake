# `cmake --install build`, and `cpack --config build/CPackConfig.cmake` for a Debian package.
include(GNUInstallDirs)

install(TARGETS logcrunch)
install(FILES man/logcrunch.1 man/logcrunch-grep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The program prints its own completions, so a cross build has none.
if(NOT CMAKE_CROSSCOMPILING)
  set(completions ${CMAKE_CURRENT_BINARY_DIR}/completions)
  file(MAKE_DIRECTORY ${completions})
  add_custom_command(TARGET logcrunch POST_BUILD
    COMMAND logcrunch completions bash > ${completions}/logcrunch
    COMMAND logcrunch completions zsh > ${completions}/_logcrunch
    COMMAND logcrunch completions fish > ${completions}/logcrunch.fish
    VERBATIM)
  install(FILES ${completions}/logcrunch
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${completions}/logcrunch.fish
          DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  # Under /usr, Debian's zsh looks in a folder of its own. The prefix is known only when installing.
  install(CODE "
    set(folder zsh/site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"/usr/?$\" AND EXISTS /etc/debian_version)
      set(folder zsh/vendor-completions)
    endif()
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_DATADIR}\" \${folder}
               OUTPUT_VARIABLE folder)
    file(INSTALL \"${completions}/_logcrunch\" DESTINATION \"\${folder}\")")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The logcrunch developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Counts, ranks, filters and charts web, system and application logs on all
cores. Formats and compression are detected, and no figure is an estimate.")
# dpkg-shlibdeps finds the libraries. The zone database is read at run time, which it cannot see.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
include(CPack)
