# `make install`: the usual layout of an out-of-tree module.
include(CMakePackageConfigHelpers)
include(cmake/InstallPackage.cmake)

# The library, its headers and its CMake package.
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-aircomp)
set_target_properties(gnuradio-aircomp PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS gnuradio-aircomp EXPORT targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT targets NAMESPACE gnuradio:: FILE gnuradio-aircompTargets.cmake
    DESTINATION ${config_dir})
write_basic_package_version_file(gnuradio-aircompConfigVersion.cmake
    COMPATIBILITY SameMinorVersion)
install(FILES cmake/gnuradio-aircompConfig.cmake
    ${PROJECT_BINARY_DIR}/gnuradio-aircompConfigVersion.cmake DESTINATION ${config_dir})

# The Python package, and the blocks where Companion looks for them.
set(package_dir ${GR_PYTHON_DIR}/gnuradio/aircomp)
install_package(${package_dir})
cmake_path(ABSOLUTE_PATH package_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH to_library ${package_dir} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/${to_library})
install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)

# The command.
file(WRITE ${PROJECT_BINARY_DIR}/aircomp
    "#!${PYTHON_EXECUTABLE}\nfrom gnuradio.aircomp.cli import main\n\nmain()\n")
install(PROGRAMS ${PROJECT_BINARY_DIR}/aircomp TYPE BIN)

# What pip would record: the version, and the requirements that `aircomp doctor` checks.
execute_process(COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/numpy_requirement.py
    OUTPUT_VARIABLE numpy COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "\ndependencies = \\[\n([^]]*)\\]" _ "${pyproject}")
string(REGEX REPLACE " *\"([^\"]*)\",\n" "\\1\n" requirements "${CMAKE_MATCH_1}")
string(APPEND requirements "${numpy}")
file(WRITE ${PROJECT_BINARY_DIR}/requirements.txt "${requirements}")
string(REGEX REPLACE "([^\n]+)" "Requires-Dist: \\1" requirements "${requirements}")
file(WRITE ${PROJECT_BINARY_DIR}/METADATA
    "Metadata-Version: 2.1\nName: ${PROJECT_NAME}\nVersion: ${PROJECT_VERSION}\n${requirements}")
install(FILES ${PROJECT_BINARY_DIR}/METADATA DESTINATION ${GR_PYTHON_DIR}/gr_aircomp.dist-info)
install(CODE "message(STATUS [[The Python side also needs: \
${PYTHON_EXECUTABLE} -m pip install -r ${PROJECT_BINARY_DIR}/requirements.txt]])")
