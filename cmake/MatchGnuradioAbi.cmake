# pybind11 modules share their types only if they agree on a key, such as
# __pybind11_internals_v4_gcc_libstdcpp_cxxabi1017__. Otherwise importing ours fails with
# "unknown base type". The tag after the version varies with the compiler's release, and
# conda-forge blanks it, so take the tag from GNU Radio's own module.
function(match_gnuradio_abi target)
    get_target_property(headers gnuradio::gnuradio-runtime INTERFACE_INCLUDE_DIRECTORIES)
    list(GET headers 0 headers)
    cmake_path(GET headers PARENT_PATH prefix)
    file(GLOB packages ${prefix}/lib*/python3*/*-packages)
    find_file(GR_PYTHON_MODULE gr_python${PYTHON_MODULE_EXTENSION} gr_python.so
        HINTS ${packages} ENV PYTHONPATH PATH_SUFFIXES gnuradio/gr
        DOC "GNU Radio's compiled Python module")
    if(NOT GR_PYTHON_MODULE)
        message(FATAL_ERROR "The GNU Radio in ${prefix} was not built for ${PYTHON_EXECUTABLE}. "
            "Use the Python that runs gnuradio-companion, or a virtual environment made from it.")
    endif()

    file(STRINGS ${GR_PYTHON_MODULE} key REGEX "__pybind11_internals_v" LIMIT_COUNT 1)
    string(REGEX MATCH "__pybind11_internals_v[0-9]+(.*)__" key "${key}")
    message(STATUS "GNU Radio's pybind11 ABI: ${key}")
    target_compile_definitions(${target} PRIVATE
        PYBIND11_COMPILER_TYPE="${CMAKE_MATCH_1}" PYBIND11_STDLIB="" PYBIND11_BUILD_ABI="")

    # The version in the key stands for a memory layout, so it can only be checked.
    set(advice "pybind11 ${pybind11_VERSION} doesn't give GNU Radio's ABI, ${key}. Install the")
    string(APPEND advice " release that gnuradio-config-info --pybind names.")
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND
        sh -c [[grep -qF "$1" "$2" || { rm "$2"; echo "$3"; exit 1; }]] sh
        ${key} $<TARGET_FILE:${target}> ${advice})
endfunction()
