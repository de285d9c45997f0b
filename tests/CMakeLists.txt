find_package(GTest REQUIRED)
find_package(simdjson REQUIRED)

add_executable(unit_tests
  unit/codec_test.cc unit/compression_test.cc unit/engine_property_test.cc
  unit/file_system_test.cc unit/job_api_test.cc unit/line_reader_test.cc unit/numbers_test.cc
  unit/simd_test.cc unit/words_test.cc unit/file_system_contract_test.cc
  unit/sequence_file_test.cc unit/table_contract_test.cc unit/table_model_test.cc
  unit/table_filter_test.cc unit/shuffle_test.cc
  unit/fields_test.cc unit/decimal_test.cc ${PROJECT_SOURCE_DIR}/src/jobs/query/decimal.cc)
target_include_directories(unit_tests PRIVATE .)
# GoogleTest's headers take longer than most tests. One file would leave cores idle.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
# GCC does not count a template's use of a local job's aliases.
target_compile_options(unit_tests PRIVATE -Wno-unused-local-typedefs)
target_link_libraries(unit_tests PRIVATE tusk_mr GTest::gmock GTest::gtest_main)

# Compiled again, so that the sanitizers' builds need no more libraries than unit_tests does.
set(parsers jobs/query/clauses.cc jobs/query/decimal.cc jobs/tables/column_spec.cc
  serve/thrift/protocol.cc)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_library(fuzz_targets OBJECT
  fuzz/language_targets.cc fuzz/network_targets.cc fuzz/text_targets.cc ${parsers})
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC tusk_mr GTest::gmock)
target_link_options(fuzz_targets PUBLIC LINKER:--wrap=connect,--wrap=getaddrinfo,--wrap=freeaddrinfo)
add_executable(fuzz_seeds fuzz/main.cc)
target_link_libraries(fuzz_seeds PRIVATE fuzz_targets)
if(TUSK_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer fuzz/main.cc)
  target_compile_definitions(fuzzer PRIVATE TUSK_LIBFUZZER)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

# tusk, with `--on processes` added.
tusk_add_command(tusk_with_processes support/process_runner.cc)

add_library(faults MODULE support/faults.cc)
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# `tusk run` compiles the examples, and `scripts/cluster` its library. This only tells the linters
# their flags.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${examples} hadoop/loopback.cc)
target_link_libraries(examples PRIVATE tusk_base simdjson::simdjson)
