# What a target gets by linking libcuonce, be that installed or a subproject.

# The headers need C11 or C++17. Before 3.22, CMake refuses a feature of a language not enabled.
set(_cuonce_features
  $<$<BOOL:$<C_COMPILER_ID>>:c_std_11>
  $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>
  $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>)

# Whether the target has chosen the shared CUDA runtime. CMake's default is the static one.
set(_cuonce_shared_runtime
  $<STREQUAL:$<UPPER_CASE:$<GENEX_EVAL:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>>,SHARED>)

# Gives `hooked` the launch hook, and `core` none, on top of `library`. A target that links both, as it
# may through its dependencies, has the hook: CUONCE_LAUNCH_HOOK serves only to tell that. The flags are
# no link options, as projects written for a CMake before 3.17 do not pass those on from a static library.
function(_cuonce_offer hooked core library flags)
  target_link_libraries(${hooked} INTERFACE ${library} ${flags})
  target_compile_options(${hooked} INTERFACE -DCUONCE_LAUNCH_HOOK)
  target_link_libraries(${core} INTERFACE ${library})
  target_compile_definitions(${core} INTERFACE
    $<$<NOT:$<IN_LIST:-DCUONCE_LAUNCH_HOOK,$<TARGET_PROPERTY:COMPILE_OPTIONS>>>:CUONCE_NO_LAUNCH_HOOK>)
endfunction()
