# cmake -B build && cmake --build build && build/host

cmake_minimum_required(VERSION 3.20)
project(host C)

include(../../../cmake/Kcc.cmake)

kcc_add_library(blas ../blas.k)
add_executable(host ../main.c)
target_link_libraries(host PRIVATE blas)
