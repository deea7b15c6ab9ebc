option(LOGCRUNCH_FUZZ "Build the libFuzzer targets instead of the tests (needs clang)" OFF)

if(LOGCRUNCH_FUZZ)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
  foreach(source IN LISTS fuzz_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE logcrunch::logcrunch logcrunch_warnings)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Catch2 REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit-tests ${unit_sources})
if(Catch2_VERSION VERSION_LESS 3)
  set(catch_main ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  file(CONFIGURE OUTPUT ${catch_main} CONTENT "#define CATCH_CONFIG_MAIN\n#include \"testing.h\"\n")
  target_sources(unit-tests PRIVATE ${catch_main})
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2WithMain)
endif()
target_include_directories(unit-tests PRIVATE .)
target_link_libraries(unit-tests PRIVATE logcrunch::logcrunch logcrunch_warnings)
# Catch2's macros take several times as long to compile when optimised, and the tests are quick.
target_compile_options(unit-tests PRIVATE -O0)

add_test(NAME unit COMMAND unit-tests)
add_test(NAME unit-baseline COMMAND unit-tests)
set_tests_properties(unit-baseline PROPERTIES ENVIRONMENT LOGCRUNCH_SIMD=baseline)

file(GLOB python_tests CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS python_tests)
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "_test$" "" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "LOGCRUNCH=$<TARGET_FILE:logcrunch>;GENERATE_LOG=$<TARGET_FILE:generate-log>"
    SKIP_REGULAR_EXPRESSION "Ran 0 tests.*skipped="
    TIMEOUT 1200)
endforeach()
