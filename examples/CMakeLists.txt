# cmake -S examples -B build -DCMAKE_CXX_COMPILER=clang++-22 && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(large_tiles CXX)

# CMake's own HIP language needs ROCm, so the source is named as C++ and compiled with `-x hip`.
add_library(large_tiles STATIC large_tiles.hip)
set_source_files_properties(large_tiles.hip PROPERTIES LANGUAGE CXX)
target_compile_options(large_tiles PRIVATE -xhip -O2 --offload-arch=gfx942 -nogpuinc -nogpulib)

find_file(LDS_OPT_CONFIG lds-opt.cfg PATH_SUFFIXES lib/lds-opt REQUIRED)
target_compile_options(large_tiles PRIVATE --config=${LDS_OPT_CONFIG})
target_link_options(large_tiles PUBLIC --config=${LDS_OPT_CONFIG})
