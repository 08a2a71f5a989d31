cmake_minimum_required(VERSION 3.20)
project(amplify LANGUAGES CXX C)

find_package(Gnuradio 3.10 REQUIRED COMPONENTS blocks)
find_package(gnuradio-aircomp REQUIRED)

add_executable(amplify amplify.cc)
target_link_libraries(amplify PRIVATE gnuradio::gnuradio-aircomp gnuradio::gnuradio-blocks)
