# The test tells a sync by its callers, so it has its own build of the library, in which every call
# keeps its frame and its line. Kernels for an instruction set come from the usual build.
foreach(part system core pool)
  get_target_property(sources idmint_${part}_objects SOURCES)
  list(APPEND library ${sources})
endforeach()
list(TRANSFORM library PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[^/]")
list(FILTER library EXCLUDE REGEX "_(sse41|aesni|avx2|vaes)\\.c$")

idmint_sources(simulation . ${PROJECT_SOURCE_DIR}/sqlite)
add_executable(power_cuts ${simulation} ${library})
target_compile_options(power_cuts PRIVATE -Og -g1 -fno-optimize-sibling-calls -fno-lto)
target_link_libraries(power_cuts PRIVATE test_support)
target_link_options(power_cuts PRIVATE
  -pie LINKER:--wrap=os_boot_id,--wrap=os_seconds,--wrap=os_file_birth,--wrap=os_path_birth
  LINKER:--wrap=os_has_other_copy,--wrap=sqlite3_exec)
idmint_test(power/cuts ${PYTEST} tests/power/test_cuts.py)
