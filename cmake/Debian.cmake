# What Debian expects of each package beyond its files. CPack runs this before it packs them.

foreach(component ${CPACK_COMPONENTS_ALL})
  string(TOUPPER ${component} upper)
  set(shared ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/../LICENSE
                 ${shared}/doc/${CPACK_DEBIAN_${upper}_PACKAGE_NAME}/copyright COPYONLY NO_SOURCE_PERMISSIONS)
  file(GLOB pages ${shared}/man/*/*)
  if(pages)
    execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
