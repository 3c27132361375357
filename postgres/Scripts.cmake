# Assembles the SQL of the PostgreSQL store, the extension and the plain SQL edition.

# Each release that changes any SQL raises this, and adds a version in native/CMakeLists.txt.
set(postgres_code_version 3)

# idmint_postgres_sql(VARIABLE FILE) reads a file of the folder sql, with each line `\ir OTHER`
# replaced by that file, and @code_version@ by the number above.
function(idmint_postgres_sql variable name)
  set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sql/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCHALL "\\\\ir [a-z0-9_/]+\\.sql" lines "${text}")
  foreach(line ${lines})
    string(SUBSTRING ${line} 4 -1 other)
    idmint_postgres_sql(part ${other})
    string(REPLACE "${line}" "${part}" text "${text}")
  endforeach()
  string(REPLACE @code_version@ ${postgres_code_version} text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# idmint_embed_postgres_sql(TARGET FILE) lets the target include FILE.inc: the bytes of the
# assembled text, to initialise an array.
function(idmint_embed_postgres_sql target name)
  idmint_postgres_sql(text ${name})
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "${bytes}\n")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
