cmake_minimum_required(VERSION 4.4)
project(logcrunch VERSION 0.4.0 LANGUAGES CXX
        DESCRIPTION "Fast, exact answers from logs in one command")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "logcrunch requires GCC 16 or newer; ${CMAKE_CXX_COMPILER} is GCC "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler.")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(LOGCRUNCH_TESTS "Build the tests and the benchmark's log generator" OFF)
option(LOGCRUNCH_WERROR "Treat compiler warnings as errors" OFF)

find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
include(cmake/Libraries.cmake)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(CCTZ_INCLUDE_DIR cctz/time_zone.h REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

add_library(logcrunch_warnings INTERFACE)
target_compile_options(logcrunch_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Wnon-virtual-dtor
  -Wno-missing-field-initializers $<$<BOOL:${LOGCRUNCH_WERROR}>:-Werror>
  # The fuzz targets are built with Clang. Hot loops join conditions with & to avoid a branch.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(logcrunch_library STATIC ${library_sources})
add_library(logcrunch::logcrunch ALIAS logcrunch_library)
target_include_directories(logcrunch_library PUBLIC include)
target_include_directories(logcrunch_library SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR} ${CCTZ_INCLUDE_DIR})
# At -O2, g++ makes no vector loop that reads only one word of each cell; see core/columns.h.
target_compile_options(logcrunch_library PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=cheap>)
target_link_libraries(logcrunch_library
  PRIVATE logcrunch_warnings library::hyperscan library::pcre2 library::archive library::zstd
          library::lzma library::bzip2 library::lz4 library::maxminddb library::standard
          library::isal TBB::tbb simdjson::simdjson ${CCTZ_LIBRARY}
  PUBLIC fmt::fmt)

include(cmake/AgentRules.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(logcrunch ${cli_sources})
target_compile_definitions(logcrunch PRIVATE LOGCRUNCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(logcrunch PRIVATE logcrunch::logcrunch logcrunch_warnings)

include(cmake/Install.cmake)

if(LOGCRUNCH_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
