# The library, in three parts: the layers over the system and the ciphers, the core (IDs, the
# permutation and codes), and pools with their stores and claims.

# library_part(NAME SOURCE...) makes the object library idmint_NAME_objects.
function(library_part name)
  set(target idmint_${name}_objects)
  add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include .)
  if(LINUX)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt)
  endif()
  if(NOT name STREQUAL system)
    # With ISO C alone, a call that goes round src/os does not compile.
    set_target_properties(${target} PROPERTIES C_EXTENSIONS OFF)
    target_compile_options(${target} PRIVATE -U_GNU_SOURCE)
  endif()
endfunction()

# A file in os/ serves the systems that its name starts with, and otherwise all.
idmint_sources(sources os)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/(linux|macos|posix)[^/]*$")
  set(system_libraries advapi32 bcrypt)
elseif(APPLE)
  list(FILTER sources EXCLUDE REGEX "/(linux|windows)[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "/(macos|windows)[^/]*$")
  set(system_libraries m pthread ${CMAKE_DL_LIBS})
endif()

# Nettle is under the LGPL, so what has its dependencies inside takes Mbed TLS.
if(NOT IDMINT_TOOLCHAIN)
  pkg_check_modules(Ciphers REQUIRED IMPORTED_TARGET GLOBAL nettle)
  library_part(system ${sources} crypto/nettle.c)
else()
  pkg_check_modules(Ciphers REQUIRED IMPORTED_TARGET GLOBAL mbedcrypto)
  library_part(system ${sources} crypto/mbedtls.c)
endif()
target_link_libraries(idmint_system_objects PUBLIC PkgConfig::Ciphers ${system_libraries})

idmint_sources(sources base text id/format id/generator id/state shuffle code)
library_part(core ${sources})
set(core_parts idmint_system_objects idmint_core_objects)

# Each idmint_inner_ library has the inner names in reach, for modules, extensions and tests.
add_library(idmint_inner_core STATIC)
target_link_libraries(idmint_inner_core PUBLIC ${core_parts})

if(IDMINT_FORM STREQUAL system)
  include(${PROJECT_SOURCE_DIR}/cmake/Static.cmake)
  idmint_static_library(core idmint_core "${core_parts}" ${Ciphers_LINK_LIBRARIES})
endif()

if(NOT IDMINT_POOLS)
  return()
endif()

pkg_check_modules(SQLite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
idmint_sources(sources ops pool pool/draw pool/manage pool/transfer pool/witness claim store store/ledger
  store/sqlite store/open)
library_part(pool ${sources})
target_link_libraries(idmint_pool_objects PUBLIC PkgConfig::Jansson)
if(IDMINT_FORM STREQUAL packaged)
  target_include_directories(idmint_pool_objects SYSTEM PUBLIC ${SQLite_INCLUDE_DIRS})
else()
  target_link_libraries(idmint_pool_objects PUBLIC PkgConfig::SQLite)
endif()
set(all_parts ${core_parts} idmint_pool_objects)

add_library(idmint_inner_pools STATIC)
target_link_libraries(idmint_inner_pools PUBLIC idmint_pool_objects idmint_inner_core)

add_library(idmint SHARED)
add_library(idmint::idmint ALIAS idmint)
target_link_libraries(idmint PRIVATE ${all_parts})
target_include_directories(idmint PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
if(LINUX)
  # Unloaded, it could leave its fork handlers behind.
  target_link_options(idmint PRIVATE LINKER:-z,nodelete
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/idmint.map
    -Xlinker $<IF:$<STREQUAL:${IDMINT_FORM},system>,-Bsymbolic-functions,-Bsymbolic>)
  add_subdirectory(store/postgres)
  add_subdirectory(store/etcd)
endif()
if(LINUX OR WIN32)
  add_subdirectory(store/odbc)
endif()

if(IDMINT_FORM STREQUAL system)
  set_target_properties(idmint PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 2)
  idmint_static_library(static idmint "${all_parts}"
    ${Ciphers_LINK_LIBRARIES} ${SQLite_LINK_LIBRARIES} ${Jansson_LINK_LIBRARIES})
endif()
