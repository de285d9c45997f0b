# `cmake --install`, and the packages that CPack makes of that. The tree holds no absolute path.

add_custom_command(OUTPUT tusk.1 DEPENDS tusk cmake/manual.cmake
  COMMAND ${CMAKE_COMMAND} -DTUSK=$<TARGET_FILE:tusk> -DVERSION=${PROJECT_VERSION} -DOUTPUT=tusk.1
          -P ${PROJECT_SOURCE_DIR}/cmake/manual.cmake)
add_custom_target(manual ALL DEPENDS tusk.1)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tuskConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tusk)
# The compiler's runtime goes with the command, since the system's may be older.
set(runtime_folder ${CMAKE_INSTALL_LIBDIR}/tusk)
file(RELATIVE_PATH to_runtime /${CMAKE_INSTALL_BINDIR} /${runtime_folder})
set_target_properties(tusk PROPERTIES INSTALL_RPATH $ORIGIN/${to_runtime})
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${path} path)
  install(FILES ${path} RENAME ${library} DESTINATION ${runtime_folder})
endforeach()
install(TARGETS tusk)
install(TARGETS tusk_base tusk_text tusk_fs tusk_table tusk_mr EXPORT tuskTargets)
install(EXPORT tuskTargets NAMESPACE tusk:: DESTINATION ${package_folder})
install(FILES cmake/libraries.cmake cmake/tuskConfig.cmake
  ${PROJECT_BINARY_DIR}/tuskConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY include/tusk TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES ${PROJECT_BINARY_DIR}/tusk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES cmake/completion.bash RENAME tusk
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tusk project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "HDFS files, MapReduce jobs and HBase tables, with no JVM")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It runs on one machine with no set-up, or on a Hadoop cluster.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13, libcurl4, libedit2, libmicrohttpd12")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++-16, libc6-dev")  # For `tusk run`.
include(CPack)
