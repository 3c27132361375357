# The folder that scripts/build-native makes. src/CMakeLists.txt includes this.

if(WIN32)
  set_target_properties(idmint PROPERTIES PREFIX "")
endif()
install(PROGRAMS $<TARGET_FILE:idmint> DESTINATION .)

# The archiver's L takes the members of other archives.
set(archive ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libidmint.a)
set(members $<TARGET_FILE:idmint_inner_core> $<TARGET_FILE:idmint_inner_pools>
            ${Ciphers_LINK_LIBRARIES} ${Jansson_LINK_LIBRARIES})
add_custom_command(OUTPUT ${archive} DEPENDS ${members}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
  COMMAND ${CMAKE_AR} qcsL --format=$<IF:$<PLATFORM_ID:Darwin>,darwin,gnu> ${archive} ${members})
install(FILES ${archive} DESTINATION .)

add_custom_target(idmint_packaged ALL DEPENDS ${archive} idmint)
install(DIRECTORY DESTINATION idmint)
if(LINUX)
  set(modules idmint_store_postgres idmint_store_etcd idmint_store_odbc)
elseif(WIN32)
  set(modules idmint_store_odbc)
endif()
foreach(module ${modules})
  add_dependencies(idmint_packaged ${module})
  install(PROGRAMS $<TARGET_FILE:${module}> DESTINATION idmint)
endforeach()
if(shipped_sqlite)
  install(PROGRAMS ${IDMINT_TOOLCHAIN}/lib/${shipped_sqlite} DESTINATION idmint)
  # The tests look for it here.
  configure_file(${IDMINT_TOOLCHAIN}/lib/${shipped_sqlite}
                 ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/idmint/${shipped_sqlite} COPYONLY)
endif()

# What a package installs in its user's own database.
if(APPLE)
  # zig's linker makes no bundles.
  set(CMAKE_SHARED_MODULE_CREATE_C_FLAGS -dynamiclib)
  set(CMAKE_SHARED_MODULE_SUFFIX .dylib)
endif()
add_subdirectory(${PROJECT_SOURCE_DIR}/sqlite sqlite)
add_dependencies(idmint_packaged idmint_sqlite)
include(${PROJECT_SOURCE_DIR}/postgres/Scripts.cmake)
idmint_postgres_sql(script plain/if_needed.sql)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/idmint_postgres.sql "${script}")
install(PROGRAMS $<TARGET_FILE:idmint_sqlite> DESTINATION databases)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/idmint_postgres.sql DESTINATION databases)

list(TRANSFORM system_libraries PREPEND " -l" OUTPUT_VARIABLE flags)
string(JOIN "" flags ${flags})
file(CONFIGURE OUTPUT cc @ONLY CONTENT [[#!/bin/sh
# Compiles and links for this target, with idmint.h and the system libraries that libidmint.a needs.
case " $* " in
    *" -c "* | *" -E "* | *" -S "*) ;;
    *) set -- "$@"@flags@ ;;
esac
exec '@CMAKE_C_COMPILER@' -I'@PROJECT_SOURCE_DIR@/include' "$@"
]])
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/cc DESTINATION .)
