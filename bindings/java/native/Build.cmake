# Maven runs this script to build the library for its own machine. It gives the folders JDK and WORK.
cmake_minimum_required(VERSION 3.25)

function(run)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

if(CMAKE_HOST_WIN32)
  # Visual Studio, which would be the default, cannot compile it.
  set(generator -GNinja)
endif()
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
run(-S . -B ${WORK}/cmake ${generator} -DIDMINT_FORM=packaged -DJNI_HEADERS:PATH=${JDK}/include)
run(--build ${WORK}/cmake --parallel ${cores})
foreach(component shared java)
  run(--install ${WORK}/cmake --prefix ${WORK}/native/local --component ${component})
endforeach()
