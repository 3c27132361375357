# How a test is built and run.

pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# idmint_test(NAME COMMAND...) runs a command as a test.
function(idmint_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT
    "IDMINT_BUILD=${PROJECT_BINARY_DIR};IDMINT_SANITIZE=${IDMINT_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
  # The longest start first, so that none runs alone at the end.
  if(name MATCHES "^(behaviours|faults|model|power)/|/(upgrade|durability|export_scripts|etcd|everywhere|odbc)$")
    set_tests_properties(${name} PROPERTIES COST 1000)
  elseif(name MATCHES "^(postgres_|failures/|released/|store/)|/secrets$")
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()
