# For find_package(tusk), which gives the target tusk::tusk.
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/tuskTargets.cmake)
