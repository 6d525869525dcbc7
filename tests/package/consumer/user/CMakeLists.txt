# A user of the library that ../CMakeLists.txt installs. It has no CUDA of its own.
cmake_minimum_required(VERSION 3.18)
project(user C CXX)
find_package(filter REQUIRED)

# The library has main.
add_executable(filter ../header.cpp)
target_link_libraries(filter filter::library)
