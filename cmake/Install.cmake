# What `make install` installs. Each component is one Debian package. The result can be moved as a
# whole: everything in it finds the rest by a relative path.

include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(made ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${made})
set(data ${CMAKE_INSTALL_DATADIR})
set(libraries ${CMAKE_INSTALL_LIBDIR})

install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}
        COMPONENT runtime)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)

if(IDMINT_COMMAND)
  if(NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(idmint_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  endif()

  install(TARGETS idmint_cli COMPONENT runtime)
  install(FILES ${packaging}/completion.bash RENAME idmint
          DESTINATION ${data}/bash-completion/completions COMPONENT runtime)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
    set(zsh_folder vendor-completions)
  else()
    set(zsh_folder site-functions)
  endif()
  install(FILES ${packaging}/completion.zsh RENAME _idmint
          DESTINATION ${data}/zsh/${zsh_folder} COMPONENT runtime)

  # The command's page comes from its own help, so it is left out where the command cannot run.
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${made}/idmint.1 DEPENDS idmint_cli ${packaging}/man-page
      COMMAND ${packaging}/man-page $<TARGET_FILE:idmint_cli> > ${made}/idmint.1)
    add_custom_target(idmint_man_page ALL DEPENDS ${made}/idmint.1)
    install(FILES ${made}/idmint.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT runtime)
  endif()
endif()

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT development)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT development)
install(FILES ${packaging}/idmint.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3 COMPONENT development)
install(TARGETS idmint_core EXPORT idmint COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(pkgconfig_files idmint-core.pc)
if(IDMINT_POOLS)
  install(TARGETS idmint EXPORT idmint LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS idmint_static EXPORT idmint COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  list(APPEND pkgconfig_files idmint.pc)
endif()

file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(file ${pkgconfig_files})
  configure_file(${packaging}/${file}.in ${made}/${file} @ONLY)
  install(FILES ${made}/${file} DESTINATION ${libraries}/pkgconfig COMPONENT development)
endforeach()

write_basic_package_version_file(${made}/idmint-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT idmint NAMESPACE idmint:: FILE idmint-config.cmake
        DESTINATION ${libraries}/cmake/idmint COMPONENT development)
install(FILES ${made}/idmint-config-version.cmake
        DESTINATION ${libraries}/cmake/idmint COMPONENT development)

foreach(store postgres etcd odbc)
  if(TARGET idmint_store_${store})
    install(TARGETS idmint_store_${store} DESTINATION ${libraries}/idmint COMPONENT store_${store})
  endif()
endforeach()
if(TARGET idmint_sqlite)
  install(TARGETS idmint_sqlite DESTINATION ${libraries} COMPONENT sqlite)
endif()
