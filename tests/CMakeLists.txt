# Each FOLDER/test_NAME.c or .py is the test FOLDER/NAME. A folder's other C files are linked into
# its C tests, and any other FOLDER/tool_NAME.c is a program for the Python tests.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

idmint_sources(support support)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC idmint_inner_pools PkgConfig::Cmocka)

# Those that scripts/build-native --tests builds.
add_custom_target(c_tests)
# ThreadSanitizer has nothing to find in the others, so its build needs only these.
add_custom_target(threaded_tests)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c */tool_*.c)
if(IDMINT_FORM STREQUAL packaged)
  # Left out are those that replace the C library's functions or need this machine's locales, and
  # the extension's store.
  list(FILTER programs EXCLUDE REGEX "^failures/|^id/test_locale|^store/test_borrowed")
  # A test that calls SQLite itself is like a program with a copy of its own.
  target_link_libraries(test_support PUBLIC PkgConfig::SQLite)
endif()
if(WIN32 OR APPLE)
  # These fork, or lean on Linux and its C library. system/ has their like for every system.
  list(FILTER programs EXCLUDE REGEX
    "^base/|^id/test_(locale|mark|odds|sharing|funcular|tail)|^pool/test_(copies|interruptions|sharing)|^store/test_handle")
endif()
if(APPLE)
  # It has no barriers for threads.
  list(FILTER programs EXCLUDE REGEX "^store/")
endif()
if(NOT WIN32)
  list(FILTER programs EXCLUDE REGEX "^system/test_windows")
endif()
foreach(source ${programs})
  string(REGEX MATCH "(.*)/(test|tool)_(.*)\\.c" matched ${source})
  set(folder ${CMAKE_MATCH_1})
  set(kind ${CMAKE_MATCH_2})
  set(name ${CMAKE_MATCH_3})
  idmint_sources(shared ${folder})
  list(FILTER shared EXCLUDE REGEX "/(test|tool)_[^/]*$")
  if(shared AND NOT TARGET ${folder}_shared)
    add_library(${folder}_shared STATIC ${shared})
    target_link_libraries(${folder}_shared PUBLIC test_support)
  endif()
  add_executable(${folder}_${name} ${source})
  target_link_libraries(${folder}_${name} PRIVATE $<TARGET_NAME_IF_EXISTS:${folder}_shared> test_support)
  if(kind STREQUAL test)
    idmint_test(${folder}/${name} ${folder}_${name})
    set_tests_properties(${folder}/${name} PROPERTIES LABELS c)
    add_dependencies(c_tests ${folder}_${name})
    string(APPEND names ${folder}_${name}${CMAKE_EXECUTABLE_SUFFIX}\n)
    foreach(part ${source} ${shared})
      file(STRINGS ${part} starts REGEX pthread_create)
      if(starts)
        set_tests_properties(${folder}/${name} PROPERTIES LABELS "c;threads")
        add_dependencies(threaded_tests ${folder}_${name})
      endif()
    endforeach()
  endif()
endforeach()

# The only test that may skip in CI: its vectors are not part of the project.
if(TARGET id_funcular)
  set_tests_properties(id/funcular PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_dependencies(c_tests system_probe)
# For a system that has no ctest.
file(WRITE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/list ${names})

if(IDMINT_FORM STREQUAL packaged)
  # A packaged program looks for its modules beside itself.
  file(CREATE_LINK ../lib/idmint ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/idmint SYMBOLIC)
  return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(FILTER scripts EXCLUDE REGEX ^power/)
if(IDMINT_SANITIZE)
  # A sanitizer sees nothing of what runs in a server, so of PostgreSQL's tests only the client's stay.
  set(clients ${scripts})
  list(FILTER clients INCLUDE REGEX "^postgres_sql/test_(code_pools|durability|rights|store|upgrade)")
  list(FILTER scripts EXCLUDE REGEX "^(postgres_|manual/|model/)|test_(export_scripts|columns)")
  # These start the command thousands of times, for readers that the fuzzers and code/pools reach.
  list(FILTER scripts EXCLUDE REGEX "^code/test_(commands|lists)")
  list(APPEND scripts ${clients})
endif()
foreach(script ${scripts})
  string(REGEX REPLACE "/test_(.*)\\.py" "/\\1" name ${script})
  idmint_test(${name} ${PYTEST} tests/${script})
endforeach()

# The injector is called before a sanitizer has started.
set_source_files_properties(failures/inject.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
add_library(failures_inject MODULE failures/inject.c)
set_target_properties(failures_inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# The simulated disk takes the place of calls that a sanitizer must see, so those builds leave it out.
if(NOT IDMINT_SANITIZE)
  add_subdirectory(power)
endif()
