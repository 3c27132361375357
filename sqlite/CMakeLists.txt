# The SQLite extension. The store's SQL is compiled again here, to call the host's SQLite.

idmint_sources(sources . ${PROJECT_SOURCE_DIR}/src/store/sqlite)
list(FILTER sources EXCLUDE REGEX "/store/sqlite/file[^/]*$")
idmint_module(idmint_sqlite idmint_sqlite pools ${sources})
target_compile_definitions(idmint_sqlite PRIVATE IDMINT_SQLITE_EXTENSION)
if(LINUX)
  target_compile_options(idmint_sqlite PRIVATE -fno-plt)
  # SQLite unloads an extension with its last connection, which would lose a mark kept in memory.
  target_link_options(idmint_sqlite PRIVATE LINKER:-z,nodelete)
endif()
