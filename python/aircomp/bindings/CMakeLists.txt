find_package(pybind11 2.8 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
pybind11_add_module(_native NO_EXTRAS ${sources})
target_link_libraries(_native PRIVATE gnuradio-aircomp)
target_compile_options(_native PRIVATE -O1) # glue only, and slow to compile

include(${PROJECT_SOURCE_DIR}/cmake/MatchGnuradioAbi.cmake)
match_gnuradio_abi(_native)
