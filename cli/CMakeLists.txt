include(${PROJECT_SOURCE_DIR}/postgres/Scripts.cmake)

if(WIN32)
  add_library(idmint_commands OBJECT windows/main.c)
else()
  pkg_check_modules(Popt REQUIRED IMPORTED_TARGET GLOBAL popt)
  idmint_sources(sources . lists reader support)
  add_library(idmint_commands OBJECT ${sources})
  target_link_libraries(idmint_commands PUBLIC PkgConfig::Popt PkgConfig::Jansson m
    $<$<PLATFORM_ID:Darwin>:iconv>)
endif()
# src is for base/secrets.h and headers that are all inline. The shared library hides the rest.
target_include_directories(idmint_commands PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
idmint_embed_postgres_sql(idmint_commands plain/edition.sql)

if(IDMINT_FORM STREQUAL system)
  add_executable(idmint_cli ${PROJECT_SOURCE_DIR}/src/base/secrets.c)
  target_link_libraries(idmint_cli PRIVATE idmint_commands idmint)
  set_target_properties(idmint_cli PROPERTIES OUTPUT_NAME idmint)
  return()
endif()

# In a package, "idmint" is the folder of the modules.
add_executable(idmint_cli)
target_link_libraries(idmint_cli PRIVATE idmint_commands idmint_inner_pools)
set_target_properties(idmint_cli PROPERTIES OUTPUT_NAME idmint-command)

# The command in one file. Its own forms of the two files that load others come before the library's.
if(EXISTS ${IDMINT_TOOLCHAIN}/musl.txt)
  set(store ${PROJECT_SOURCE_DIR}/src/store)
  add_executable(idmint_static_cli ${store}/module.c ${store}/sqlite/file_library.c)
  target_compile_definitions(idmint_static_cli PRIVATE LINKED_SQLITE
    WITHOUT_MODULES="the static command has only SQLite stores, so install one of idmint's packages")
  target_link_libraries(idmint_static_cli PRIVATE idmint_commands idmint_inner_pools PkgConfig::SQLite -static)
  set_target_properties(idmint_static_cli PROPERTIES OUTPUT_NAME idmint-static
    C_LINKER_LAUNCHER "env;ZIG_LIBC=${IDMINT_TOOLCHAIN}/musl.txt")
endif()
