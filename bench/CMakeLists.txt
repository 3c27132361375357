# Each NAME.c is the program bench/NAME. It uses the shared library, as a user's program does.
# A tool_NAME.c serves a benchmark that is written in Python.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

idmint_sources(support support)
add_library(bench_support STATIC ${support})
target_include_directories(bench_support PUBLIC .)
target_compile_definitions(bench_support PUBLIC BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")
target_link_libraries(bench_support PUBLIC
  idmint PkgConfig::Ciphers PkgConfig::SQLite pthread m)

# The tests run each benchmark at a tiny size, only to see that it still works.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.py)
# Those of the language packages need a cross build, and are left to tests/packages.
list(FILTER sources EXCLUDE REGEX "^(node|python|frameworks|dotnet|java)\\.py$")
foreach(source ${sources})
  cmake_path(GET source STEM name)
  if(source MATCHES "\\.c$")
    add_executable(bench_${name} ${source})
    target_link_libraries(bench_${name} PRIVATE bench_support)
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
    if(NOT name MATCHES "^tool_")
      idmint_test(bench/${name} bench_${name} --size 0.001)
    endif()
  else()
    idmint_test(bench/${name} bench/python ${CMAKE_CURRENT_SOURCE_DIR}/${source} --size 0.001)
  endif()
endforeach()
