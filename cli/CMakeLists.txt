pkg_check_modules(Popt REQUIRED IMPORTED_TARGET GLOBAL popt)
find_library(CSV_LIBRARY csv REQUIRED)

idmint_sources(sources . lists reader support)

add_executable(idmint_cli ${sources} ${PROJECT_SOURCE_DIR}/src/base/secrets.c)
target_include_directories(idmint_cli PRIVATE .)
# For base/secrets.h and headers that are all inline. The shared library hides everything else there.
target_include_directories(idmint_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(idmint_cli PRIVATE idmint PkgConfig::Popt PkgConfig::Jansson ${CSV_LIBRARY} m)
set_target_properties(idmint_cli PROPERTIES OUTPUT_NAME idmint)

include(${PROJECT_SOURCE_DIR}/postgres/Scripts.cmake)
idmint_embed_postgres_sql(idmint_cli plain/edition.sql)
