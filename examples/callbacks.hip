// Kernels that hand their stage to one out-of-line driver, as a function pointer.
// LLVM takes the indirect call to reach all three stages, whose LDS together is over the limit of 64 KiB.
#include "stages.h"

constexpr unsigned SIDE = 96;

__device__ __noinline__ static void for_own_tile(void (*stage)(unsigned *), unsigned *image) {
  stage(image + block_index() * SIDE * SIDE);
}

extern "C" {
__global__ __launch_bounds__(THREADS) void transpose(unsigned *image) { for_own_tile(transpose_tile<SIDE>, image); }
__global__ __launch_bounds__(THREADS) void blur(unsigned *image) { for_own_tile(blur_tile<SIDE>, image); }
__global__ __launch_bounds__(THREADS) void count(unsigned *image) { for_own_tile(count_tile<SIDE>, image); }
}
