# The Debian packages of `make package`: one for each component that was built.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The idmint authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "keys for rows that are never issued twice")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Debian.cmake)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

macro(debian_package component name depends description)
  string(TOUPPER ${component} upper)
  set(CPACK_DEBIAN_${upper}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${upper}_PACKAGE_DEPENDS "${depends}")
  set(CPACK_DEBIAN_${upper}_DESCRIPTION "${description}")
endmacro()

set(same_release "idmint (= ${PROJECT_VERSION})")
debian_package(runtime idmint "adduser, tzdata" "The idmint command and its shared library.")
# SQLite's pkg-config file asks for zlib in a static link, though its package does not depend on it.
debian_package(development libidmint-dev
               "${same_release}, nettle-dev, libsqlite3-dev, libjansson-dev, zlib1g-dev"
               "The header, the static library, and files for pkg-config and CMake.")
debian_package(store_postgres idmint-store-postgres "${same_release}"
               "The module that keeps pools and host claims in PostgreSQL.")
debian_package(store_etcd idmint-store-etcd "${same_release}"
               "The module that keeps pools and host claims in etcd.")
debian_package(store_odbc idmint-store-odbc "${same_release}"
               "The module that keeps pools and host claims in MySQL, MariaDB or SQL Server.")
set(CPACK_DEBIAN_STORE_ODBC_PACKAGE_RECOMMENDS odbc-mariadb)
debian_package(sqlite idmint-sqlite "" "The loadable SQLite extension.")
find_program(PG_CONFIG pg_config NO_CACHE)
execute_process(COMMAND ${PG_CONFIG} --version OUTPUT_VARIABLE server ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" postgres_version "${server}")
# The server's headers call functions that an earlier minor version may lack.
string(REGEX MATCH "[0-9]+" major "${postgres_version}")
debian_package(postgres postgresql-${major}-idmint "postgresql-${major} (>= ${postgres_version})"
               "The PostgreSQL extension.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/triggers)

include(CPack)
