# Takes the package MODULE from pkg-config.
cmake_minimum_required(VERSION 3.18)
project(modules C CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(package REQUIRED IMPORTED_TARGET ${MODULE})
link_libraries(PkgConfig::package)

add_executable(host ../host.c)

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(filter ../filter.cu)
  set_target_properties(filter PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endif()
