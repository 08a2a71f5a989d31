cmake_minimum_required(VERSION 3.20)
project(gr-aircomp VERSION 0.1.0 LANGUAGES CXX C)

option(AIRCOMP_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${AIRCOMP_WERROR}>:-Werror>)

find_package(Gnuradio 3.10 REQUIRED COMPONENTS fft)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)

# The wheel keeps everything inside the Python package.
set(AIRCOMP_PACKAGE_DIR gnuradio/aircomp)

add_subdirectory(lib)
add_subdirectory(python/aircomp/bindings)
