include(CMakeFindDependencyMacro)
find_dependency(cuonce 0.3)
include("${CMAKE_CURRENT_LIST_DIR}/filter-targets.cmake")
