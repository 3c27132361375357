# The PostgreSQL extension. It is built once for each server, into lib/postgres/MAJOR.

find_program(PG_CONFIG pg_config NO_CACHE)
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache $ENV{HOME}/.cache)
endif()
set(newest ${cache}/idmint/postgresql18/bin/pg_config)
if(NOT IDMINT_TESTS OR NOT EXISTS ${newest})
  set(newest "")
endif()
set(IDMINT_OTHER_PG_CONFIGS "" CACHE STRING
  "The pg_config of further servers to build for (with the tests: scripts/conda-tool's 18)")
if(IDMINT_OTHER_PG_CONFIGS)
  set(newest "")
endif()

# Releases 0.1.0 and 0.2.0 made 1.0 and 1.1. A later release moves the current version to the earlier ones.
set(extension_version 1.2)
set(earlier_versions 1.0 1.1)

set(control ${CMAKE_CURRENT_BINARY_DIR}/idmint.control)
idmint_sources(sources .)

# A server built on an old glibc, as conda-forge's is, includes this, which glibc has since dropped.
set(fallback_headers ${CMAKE_CURRENT_BINARY_DIR}/fallback)
file(CONFIGURE OUTPUT ${fallback_headers}/xlocale.h CONTENT "#include <locale.h>\n")

function(ask pg_config question variable)
  execute_process(COMMAND ${pg_config} --${question} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# Sets `target`, or else `obstacle`.
function(build_for pg_config)
  ask(${pg_config} version version)
  ask(${pg_config} includedir-server headers)
  string(REGEX MATCH "[0-9]+" major "${version}")
  set(target idmint_postgres${major})
  if(NOT EXISTS "${headers}/postgres.h")
    set(obstacle "no pg_config with server headers (Debian: postgresql-server-dev-all)")
  elseif(major LESS 15)
    set(obstacle "${version} is older than 15")
  elseif(IDMINT_SANITIZE)
    set(obstacle "the server cannot load sanitized code")
  elseif(NOT TARGET ${target})
    idmint_module(${target} postgres/${major}/idmint core ${sources})
    # Before 16, the server's headers do not mark what it looks up as visible.
    set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET default)
    target_include_directories(${target} SYSTEM PRIVATE ${headers})
    target_compile_definitions(${target} PRIVATE CODE_VERSION=${postgres_code_version})
    # The server's macros need the first three.
    target_compile_options(${target} PRIVATE -fno-strict-aliasing -fwrapv -Wno-sign-conversion
                           -fno-plt -fno-semantic-interposition -idirafter ${fallback_headers})
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic
                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    # For the tests, which run the extension on each of these servers.
    file(WRITE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/postgres/${major}/built-for ${pg_config})
  endif()
  return(PROPAGATE target obstacle)
endfunction()

configure_file(idmint.control.in ${control} @ONLY)

include(${PROJECT_SOURCE_DIR}/postgres/Scripts.cmake)
function(write_script versions source)
  idmint_postgres_sql(text extension/${source})
  string(REPLACE @managing@ idmint_plpgsql text "${text}")
  set(script ${CMAKE_CURRENT_BINARY_DIR}/idmint--${versions}.sql)
  file(WRITE ${script} "${text}")
  set(scripts ${scripts} ${script} PARENT_SCOPE)
endfunction()

write_script(${extension_version} install.sql)
foreach(earlier ${earlier_versions})
  write_script(${earlier}--${extension_version} update.sql)
endforeach()

build_for(${PG_CONFIG})
if(obstacle)
  message(STATUS "Leaving out the PostgreSQL extension: ${obstacle}")
  add_custom_target(install-postgres VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "Cannot install the PostgreSQL extension: ${obstacle}"
    COMMAND ${CMAKE_COMMAND} -E false)
else()
  # These go outside the prefix, so a plain `cmake --install` leaves them out.
  ask(${PG_CONFIG} pkglibdir libraries)
  ask(${PG_CONFIG} sharedir shared)
  install(TARGETS ${target} DESTINATION ${libraries} COMPONENT postgres EXCLUDE_FROM_ALL)
  install(FILES ${control} ${scripts} DESTINATION ${shared}/extension
          COMPONENT postgres EXCLUDE_FROM_ALL)
  add_custom_target(install-postgres VERBATIM DEPENDS ${target}
    COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component postgres)
endif()

foreach(other ${IDMINT_OTHER_PG_CONFIGS} ${newest})
  unset(obstacle)
  build_for(${other})
  if(obstacle)
    message(STATUS "Leaving out the PostgreSQL extension for ${other}: ${obstacle}")
  endif()
endforeach()
