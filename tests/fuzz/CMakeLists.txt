# Each NAME.c is a libFuzzer target, which scripts/fuzz builds and runs. Other builds only compile
# them, for the warnings and for clang-tidy.

idmint_sources(support support)
set(cli ${PROJECT_SOURCE_DIR}/cli)
idmint_sources(readers ${cli}/reader)
idmint_sources(etcd ${PROJECT_SOURCE_DIR}/src/store/etcd)
idmint_sources(targets .)
if(NOT TARGET idmint_store_etcd)
  list(FILTER targets EXCLUDE REGEX "/(etcd|locations)\\.c$")
  set(etcd "")
endif()
if(NOT TARGET idmint_store_postgres)
  list(FILTER targets EXCLUDE REGEX "/postgres\\.c$")
endif()

add_library(fuzz_settings INTERFACE)
target_include_directories(fuzz_settings INTERFACE . ${cli})
target_link_libraries(fuzz_settings INTERFACE idmint_inner_pools PkgConfig::Popt)
if(TARGET idmint_store_etcd)
  pkg_check_modules(Curl REQUIRED IMPORTED_TARGET libcurl)
  target_link_libraries(fuzz_settings INTERFACE PkgConfig::Curl)
endif()
if(TARGET idmint_store_postgres)
  pkg_check_modules(Libpq REQUIRED IMPORTED_TARGET libpq)
  target_link_libraries(fuzz_settings INTERFACE PkgConfig::Libpq)
endif()

if(NOT IDMINT_SANITIZE MATCHES fuzzer)
  add_library(fuzz_objects OBJECT ${support} ${targets})
  target_link_libraries(fuzz_objects PRIVATE fuzz_settings)
  return()
endif()

add_library(fuzz_support STATIC ${support} ${readers} ${etcd} ${cli}/support/arguments.c
  ${cli}/support/command.c ${cli}/support/duration.c ${cli}/support/progress.c)
target_link_libraries(fuzz_support PUBLIC fuzz_settings)

# The calls that a target answers itself, so that it reaches no server and no file.
set(replaced_locations store_make access realpath)
set(replaced_etcd curl_easy_setopt curl_easy_perform curl_easy_getinfo os_monotonic_nanoseconds
  back_off)

# Without the files that connect.
set(sources_postgres claims.c indices.c location.c pools.c scopes.c values.c)
list(TRANSFORM sources_postgres PREPEND ${PROJECT_SOURCE_DIR}/src/store/postgres/)
set(sources_locations drivers.c location.c text.c)
list(TRANSFORM sources_locations PREPEND ${PROJECT_SOURCE_DIR}/src/store/odbc/)

foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source} ${sources_${name}})
  list(TRANSFORM replaced_${name} PREPEND LINKER:--wrap=)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${replaced_${name}})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
