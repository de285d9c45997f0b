cmake_minimum_required(VERSION 4.4)
project(tusk VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "tusk needs GCC 16, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. See docs/install.md.")
endif()

option(TUSK_COMMAND "Build the tusk command, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(TUSK_TESTS "Build the tests" OFF)
set(TUSK_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and the scan defeats ccache.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options($<$<CONFIG:>:-O2>)  # In another project that has chosen no type.

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion)
# GCC mistakes a source in a unity build for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
if(TUSK_SANITIZE)
  add_compile_options(-fsanitize=${TUSK_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TUSK_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/by_folder.cmake)
include(cmake/libraries.cmake)
# Only the headers of these are needed to build. libcurl and libarchive are loaded on first use.
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO protozero/pbf_reader.hpp REQUIRED)
pkg_check_modules(CURL REQUIRED libcurl>=7.85)
pkg_check_modules(ARCHIVE REQUIRED libarchive)
pkg_check_modules(HWY REQUIRED libhwy)
pkg_check_modules(XXHASH REQUIRED libxxhash)

add_subdirectory(src)

if(TUSK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TUSK_COMMAND)
  include(cmake/install.cmake)
  # For scripts/bench, which builds it.
  add_executable(table_reads EXCLUDE_FROM_ALL bench/table_reads.cc)
  target_link_libraries(table_reads PRIVATE tusk_table sqlite3)
endif()
