# pip and npm build on machines that may lack anything, so each lack is told with what to install.
# This is read before project(), whose own complaint about a compiler would not say.

function(idmint_lacks what)
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../packaging/build-tools.txt advice)
  message(FATAL_ERROR "Building idmint from source needs ${what}. ${advice}")
endfunction()

if(CMAKE_TOOLCHAIN_FILE)
  return()
endif()

if(NOT DEFINED ENV{CC})
  find_program(CMAKE_C_COMPILER NAMES cc gcc clang)
  if(NOT CMAKE_C_COMPILER)
    idmint_lacks("a C compiler, gcc or clang")
  endif()
endif()

if(CMAKE_GENERATOR STREQUAL "Unix Makefiles")
  find_program(CMAKE_MAKE_PROGRAM NAMES gmake make)
  if(NOT CMAKE_MAKE_PROGRAM)
    idmint_lacks(make)
  endif()
endif()

if(CMAKE_HOST_APPLE)
  # Homebrew keeps its SQLite out of sight, so that it does not hide Apple's.
  list(APPEND CMAKE_PREFIX_PATH /opt/homebrew/opt/sqlite /usr/local/opt/sqlite)
endif()
