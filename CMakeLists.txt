# libcuonce alone, as cuonce::cuonce and cuonce::core, for FetchContent, CPM and add_subdirectory.
# For pkg-config's files, or for libextrange, use configure and make.
cmake_minimum_required(VERSION 3.18)
file(STRINGS configure.ac VERSION REGEX "^AC_INIT")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" VERSION "${VERSION}")
project(cuonce VERSION ${VERSION} LANGUAGES C)
option(CUONCE_INSTALL "Install libcuonce with the project that builds it" ON)
include(pkg/cuonce-usage.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/cuonce/*.c)
file(GLOB wrappers CONFIGURE_DEPENDS lib/cuonce/seam/*.c)
list(REMOVE_ITEM sources ${wrappers})
find_package(CUDAToolkit)
if(NOT CUDAToolkit_FOUND)
  message(WARNING "cuonce: no CUDA toolkit was found, so hooks will return CUONCE_NO_DEVICE")
  list(FILTER sources EXCLUDE REGEX "/cuda[^/]*$")
elseif(CUDAToolkit_VERSION VERSION_LESS 12.0)
  message(FATAL_ERROR "cuonce needs CUDA 12.0 or later, and found ${CUDAToolkit_VERSION}")
else()
  list(FILTER sources EXCLUDE REGEX "/none\\.c$")
endif()

function(_cuonce_add_library target name)
  add_library(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    OUTPUT_NAME ${name})
  # cuonce-config.cmake looks for the plain name.
  foreach(type ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER ${type} type)
    set_target_properties(${target} PROPERTIES ${type}_POSTFIX "")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE include ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # A project that names no build type should not get a slow hook.
  target_compile_options(${target} PRIVATE -fexceptions -fno-plt $<$<CONFIG:>:-O2>)
endfunction()

_cuonce_add_library(cuonce cuonce ${sources})
set_target_properties(cuonce PROPERTIES
  SOVERSION 1
  EXPORT_NAME library
  INTERFACE_COMPILE_FEATURES "${_cuonce_features}")
target_include_directories(cuonce SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(cuonce PRIVATE
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/cuonce/libcuonce.map")

set(CUDA_VERSION "")
set(SEAM_FLAGS "")
if(CUDAToolkit_FOUND)
  set(CUDA_VERSION ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
  target_link_libraries(cuonce PRIVATE
    "${CUDAToolkit_LIBRARY_DIR}/$<IF:${_cuonce_shared_runtime},libcudart.so,libcudart_static.a>" rt)

  _cuonce_add_library(cuonce_launch cuonce-launch STATIC ${wrappers})
  # Linkers differ in how they wrap what is inside the optimiser's objects.
  set_target_properties(cuonce_launch PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(cuonce_launch PRIVATE -fno-lto)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lib/cuonce/seam/functions.h)
  file(READ lib/cuonce/seam/functions.h table)
  string(REGEX MATCHALL "\n *X\\([A-Za-z_0-9]+" rows "${table}")
  string(REGEX REPLACE ";?\n *X\\(" ",--wrap=" SEAM_FLAGS "-Wl${rows}")
else()
  add_library(cuonce_launch INTERFACE)
endif()
target_link_libraries(cuonce PRIVATE dl pthread)

add_library(cuonce_core INTERFACE)
_cuonce_offer(cuonce_launch cuonce_core cuonce "${SEAM_FLAGS}")
set_target_properties(cuonce_launch PROPERTIES EXPORT_NAME cuonce)
set_target_properties(cuonce_core PROPERTIES EXPORT_NAME core)
add_library(cuonce::cuonce ALIAS cuonce_launch)
add_library(cuonce::core ALIAS cuonce_core)

# The export set only tells CMake what the project's own exports should call these targets. What is
# installed is the same package as from `make install`, which takes its CUDA runtime from its user.
include(GNUInstallDirs)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/cuonce)
set(when)
if(NOT CUONCE_INSTALL)
  set(when EXCLUDE_FROM_ALL)
endif()
install(TARGETS cuonce cuonce_launch cuonce_core EXPORT cuonce DESTINATION ${CMAKE_INSTALL_LIBDIR} ${when})
install(EXPORT cuonce NAMESPACE cuonce:: DESTINATION ${package} COMPONENT cuonce_names EXCLUDE_FROM_ALL)
export(EXPORT cuonce NAMESPACE cuonce:: FILE cuonce-targets.cmake)

set(CUDA_LIBDIR "")
file(RELATIVE_PATH INCLUDE_FROM_LIB ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pkg/cuonce-config.cmake.in package/cuonce-config.cmake @ONLY)
configure_file(pkg/cuonce-config-version.cmake.in package/cuonce-config-version.cmake @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package} ${when})
install(FILES pkg/cuonce-usage.cmake DESTINATION ${package} ${when})
file(GLOB headers CONFIGURE_DEPENDS include/cuonce/*.h)
install(FILES include/cuonce.h TYPE INCLUDE ${when})
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cuonce ${when})
