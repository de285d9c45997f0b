# One library for each folder. Each uses only those above it.

add_library(tusk_base STATIC
  base/buffer.cc base/config.cc base/error.cc base/interrupt.cc base/log.cc base/machine.cc
  base/numbers.cc base/old_names.cc base/parallel.cc base/process.cc base/proto.cc base/records.cc
  base/simd.cc base/socket.cc base/streams.cc base/strings.cc)
target_include_directories(tusk_base PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(tusk_base SYSTEM
  PUBLIC "$<BUILD_INTERFACE:${HWY_INCLUDE_DIRS};${XXHASH_INCLUDE_DIRS}>" PRIVATE ${PROTOZERO})
target_compile_features(tusk_base PUBLIC cxx_std_23)
target_link_libraries(tusk_base
  PUBLIC Threads::Threads PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float>)
if(TUSK_SANITIZE)
  target_link_libraries(tusk_base PUBLIC ${HWY_LINK_LIBRARIES})  # They turn on its assertions.
endif()
# Otherwise GCC copies Highway's tables to the stack at each use, and sorts six times slower.
# Its AddressSanitizer then mistakes those tables for locals that have gone out of scope.
# Highway also reads its random bits as another type. With strict aliasing they are not random, and
# ordered keys get such poor pivots that it falls back on a heap sort.
set_source_files_properties(base/simd.cc PROPERTIES COMPILE_OPTIONS
  "-fmerge-all-constants;-fno-sanitize-address-use-after-scope;-fno-strict-aliasing")

add_library(tusk_text STATIC
  text/as_text.cc text/block_codecs.cc text/bzip2.cc text/bzip2_reader.cc text/compression.cc
  text/deflate.cc text/delimited.cc text/each_line.cc text/fields.cc text/file_layout.cc
  text/java_regex.cc text/line_reader.cc text/sequence_reader.cc
  text/sequence_writer.cc text/text_stream.cc text/unicode.cc text/writable.cc text/zstd.cc)
target_link_libraries(tusk_text PUBLIC tusk_base
  PRIVATE BZip2::BZip2 ICU::uc PkgConfig::ISAL PkgConfig::LZ4 PkgConfig::PCRE2 PkgConfig::SNAPPY
  PkgConfig::ZSTD)

add_library(tusk_fs STATIC
  fs/checksum.cc fs/file_system.cc fs/find_files.cc fs/site.cc fs/whole_file.cc
  fs/cluster/chunked_input.cc fs/cluster/cluster_file_system.cc fs/cluster/failover.cc
  fs/hdfs/datanodes.cc fs/hdfs/file_reader.cc fs/hdfs/file_writer.cc fs/hdfs/hdfs_file_system.cc
  fs/hdfs/keeper.cc fs/hdfs/namenode.cc fs/hdfs/pipeline.cc fs/hdfs/rpc.cc
  fs/webhdfs/http.cc fs/webhdfs/webhdfs_file_system.cc
  fs/local/archive.cc fs/local/descriptor.cc fs/local/file_writer.cc fs/local/local_file_system.cc
  fs/local/owned_folder.cc fs/local/pipes.cc fs/local/scratch_file.cc fs/local/staging.cc
  fs/local/status.cc fs/embedded/embedded_file_system.cc fs/embedded/entry.cc fs/embedded/store.cc)
target_include_directories(tusk_fs SYSTEM PRIVATE ${ARCHIVE_INCLUDE_DIRS} ${CURL_INCLUDE_DIRS})
target_link_libraries(tusk_fs PUBLIC tusk_base
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::ISAL PkgConfig::NETTLE PkgConfig::PUGIXML
  ${CMAKE_DL_LIBS})

add_library(tusk_table STATIC
  table/cells.cc table/default_store.cc table/filter.cc table/filter_arguments.cc
  table/filter_parser.cc table/schema.cc table/selection.cc table/versions.cc
  table/embedded/block.cc table/embedded/block_index.cc table/embedded/catalog.cc
  table/embedded/clock.cc table/embedded/damage.cc table/embedded/editing.cc
  table/embedded/embedded_loader.cc table/embedded/embedded_store.cc
  table/embedded/embedded_table.cc table/embedded/generation.cc table/embedded/lmdb.cc
  table/embedded/rows.cc table/embedded/view.cc
  table/hbase/cluster.cc table/hbase/filters.cc table/hbase/hbase_loader.cc
  table/hbase/hbase_store.cc table/hbase/hbase_table.cc table/hbase/range_scanner.cc
  table/hbase/rpc.cc table/hbase/scanners.cc table/hbase/schemas.cc table/hbase/wire.cc
  table/hbase/writer.cc table/hbase/zookeeper.cc)
target_link_libraries(tusk_table PUBLIC tusk_fs tusk_text PRIVATE PkgConfig::ISAL PkgConfig::LMDB)

add_library(tusk_mr STATIC
  mr/collector.cc mr/command_line.cc mr/held_values.cc mr/history.cc mr/job_report.cc
  mr/job_support.cc mr/map_task.cc  mr/part_writer.cc mr/progress.cc mr/range_sample.cc mr/reduce_task.cc mr/run_job.cc
  mr/running_job.cc mr/scratch_folder.cc mr/settings.cc mr/tally.cc
  mr/formats/delimited_input.cc mr/formats/file_input.cc mr/formats/file_output.cc
  mr/formats/file_split.cc mr/formats/line_input.cc mr/formats/one_file_output.cc
  mr/formats/part_encoding.cc mr/formats/table_input.cc mr/formats/table_output.cc
  mr/formats/tera_input.cc
  mr/local/local_runner.cc mr/local/map_phase.cc mr/local/reduce_phase.cc
  mr/remote/messages.cc mr/remote/tasks.cc
  mr/yarn/pipes.cc mr/yarn/pipes_task.cc mr/yarn/runtime.cc mr/yarn/submission.cc
  mr/yarn/yarn_runner.cc
  mr/shuffle/fold_table.cc mr/shuffle/range_cutter.cc mr/shuffle/run.cc mr/shuffle/shuffle.cc
  mr/shuffle/sorter.cc)
target_link_libraries(tusk_mr PUBLIC tusk_table PRIVATE PkgConfig::NETTLE)

tusk_compile_by_folder(tusk_base tusk_text tusk_fs tusk_table tusk_mr)
set_source_files_properties(base/simd.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # It includes itself.

add_library(tusk::tusk ALIAS tusk_mr)
set_target_properties(tusk_mr PROPERTIES EXPORT_NAME tusk)
if(NOT TUSK_COMMAND)
  return()
endif()

find_library(MRUBY mruby REQUIRED)
find_program(MRBC mrbc REQUIRED)
# These two are loaded on first use.
pkg_check_modules(EDIT REQUIRED libedit)
pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd>=0.9.71)

add_library(tusk_jobs STATIC
  jobs/dedup.cc jobs/grep.cc jobs/maxtemp.cc jobs/sort.cc jobs/terasort.cc jobs/wordcount.cc
  jobs/query/aggregates.cc jobs/query/catalog.cc jobs/query/clauses.cc jobs/query/command.cc
  jobs/query/decimal.cc jobs/query/grouping.cc jobs/query/join.cc jobs/query/join_index.cc
  jobs/query/packed_fields.cc jobs/query/plan.cc jobs/query/table_result.cc jobs/query/tuple.cc
  jobs/tables/column_spec.cc jobs/tables/export.cc jobs/tables/hbase_tools.cc jobs/tables/import.cc
  jobs/streaming/aggregate.cc jobs/streaming/diagnosis.cc jobs/streaming/key_fields.cc
  jobs/streaming/piped_process.cc jobs/streaming/program.cc jobs/streaming/roles.cc
  jobs/streaming/streaming.cc jobs/streaming/task_setting.cc jobs/streaming/trace.cc)
target_link_libraries(tusk_jobs PUBLIC tusk_mr PRIVATE ICU::uc PkgConfig::ISAL)

function(tusk_embed function folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake)
  add_custom_command(OUTPUT ${function}.cc DEPENDS ${files} ${script}
    COMMAND ${CMAKE_COMMAND} -DROOT=${folder} -DFUNCTION=${function} -DOUTPUT=${function}.cc -P ${script})
endfunction()

tusk_embed(PageFiles ${CMAKE_CURRENT_SOURCE_DIR}/serve/pages)
add_library(tusk_serve STATIC
  serve/chart.cc serve/http.cc serve/listener.cc serve/pages.cc serve/serve.cc serve/store.cc
  serve/webhdfs/call.cc serve/webhdfs/changes.cc serve/webhdfs/reads.cc
  serve/thrift/protocol.cc serve/thrift/read_methods.cc
  serve/thrift/schema_methods.cc serve/thrift/server.cc serve/thrift/session.cc
  serve/thrift/write_methods.cc PageFiles.cc)
target_include_directories(tusk_serve SYSTEM PRIVATE ${MICROHTTPD_INCLUDE_DIRS})
target_link_libraries(tusk_serve PUBLIC tusk_mr
  PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

tusk_embed(PublicHeaders ${PROJECT_SOURCE_DIR}/include)
add_custom_command(OUTPUT prelude.cc
  COMMAND ${MRBC} -B kShellPrelude -o prelude.cc ${CMAKE_CURRENT_SOURCE_DIR}/cli/hbase/prelude.rb
  DEPENDS cli/hbase/prelude.rb)
add_library(tusk_cli STATIC
  cli/compiler.cc cli/job_cache.cc cli/run_source.cc cli/serve_commands.cc cli/verbs.cc PublicHeaders.cc
  cli/hadoop/commands.cc cli/hadoop/dfs.cc cli/hadoop/dfs_attributes.cc cli/hadoop/dfs_change.cc
  cli/hadoop/dfs_copy.cc cli/hadoop/dfs_list.cc cli/hadoop/dfs_read.cc cli/hadoop/dfs_space.cc
  cli/hadoop/env.cc cli/hadoop/examples.cc cli/hadoop/job_command.cc cli/hadoop/options.cc
  cli/hadoop/shell.cc cli/hadoop/shipping.cc cli/hadoop/streaming_command.cc
  cli/hbase/commands.cc cli/hbase/console.cc cli/hbase/line_editor.cc cli/hbase/read_commands.cc
  cli/hbase/ruby.cc cli/hbase/schema_commands.cc cli/hbase/shell.cc cli/hbase/splits.cc
  cli/hbase/text_file.cc cli/hbase/tools.cc cli/hbase/value.cc cli/hbase/write_commands.cc
  prelude.cc)
target_compile_definitions(tusk_cli PRIVATE TUSK_VERSION="${PROJECT_VERSION}")
target_link_libraries(tusk_cli PUBLIC tusk_jobs tusk_serve PRIVATE ${MRUBY} ${CMAKE_DL_LIBS})
tusk_compile_by_folder(tusk_serve tusk_cli)

# Makes an executable with the whole public API in it, for the jobs that it loads.
function(tusk_add_command name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tusk_cli)
  set_property(TARGET ${name} PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,tusk_mr,tusk_table,tusk_fs,tusk_base)
  target_link_options(${name} PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/cmake/exports.list")
endfunction()

tusk_add_command(tusk cli/main.cc)
