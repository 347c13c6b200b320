# Lets CMake's HIP language work with a plain clang: no HIP headers, libraries or runtime.
set(CMAKE_HIP_COMPILER_ROCM_ROOT ${CMAKE_CURRENT_LIST_DIR}/rocm)
set(CMAKE_HIP_ARCHITECTURES gfx942 gfx90a CACHE STRING "")
set(CMAKE_HIP_FLAGS "-O2 -nogpuinc -nogpulib -no-hip-rt -Qunused-arguments" CACHE STRING "")
set(CMAKE_HIP_COMPILER_FORCED ON)
