# How everything here is compiled, and where it goes.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -fstack-protector-strong
                    -ffunction-sections -fdata-sections)
if(APPLE)
  # Without room after the header, codesign writes its load command over the first code.
  add_link_options(-Wl,-dead_strip -Wl,-headerpad,0x1000)
else()
  add_link_options(-Wl,--as-needed -Wl,--gc-sections)
endif()
if(IDMINT_WERROR)
  add_compile_options(-Werror)
endif()
if(IDMINT_SANITIZE)
  add_compile_options(-fsanitize=${IDMINT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${IDMINT_SANITIZE})
endif()

# idmint_sources(VARIABLE FOLDER...) lists the folders' C files. A file named for an instruction
# set, such as text_avx2.c, is compiled for that set alone, and left out on other processors.
function(idmint_sources variable)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(flags_sse41 -msse4.1)
  set(flags_aesni -msse4.1 -maes)
  set(flags_avx2 -mavx2)
  set(flags_vaes -mavx2 -maes -mvaes)
  foreach(source ${sources})
    if(source MATCHES "_(sse41|aesni|avx2|vaes)\\.c$")
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${flags_${CMAKE_MATCH_1}}")
      if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(REMOVE_ITEM sources ${source})
      endif()
    endif()
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# idmint_module(TARGET PATH PART SOURCE...) makes lib/PATH.so, with its own hidden copy of what it
# uses of the library. PART is "core" or "pools".
function(idmint_module target path part)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE idmint_inner_${part})
  if(LINUX AND NOT IDMINT_TOOLCHAIN)
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  elseif(LINUX)
    # zig's linker has no --exclude-libs.
    target_link_options(${target} PRIVATE -Wl,--undefined-version
      -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/module.map)
  endif()
  if(IDMINT_FORM STREQUAL packaged AND folder)
    set(name idmint-${name})
  endif()
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder})
endfunction()
