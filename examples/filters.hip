// Kernels that share one out-of-line function, and tell it by an argument which stage to run.
// LLVM gives every kernel the LDS of all three stages, though only `any_filter` can run them all.
#include "stages.h"

constexpr unsigned SIDE = 48;

enum Stage { TRANSPOSE, BLUR, COUNT };

__device__ __noinline__ static void run_stage(Stage stage, unsigned *image) {
  unsigned *pixels = image + block_index() * SIDE * SIDE;
  switch (stage) {
  case TRANSPOSE:
    return transpose_tile<SIDE>(pixels);
  case BLUR:
    return blur_tile<SIDE>(pixels);
  case COUNT:
    return count_tile<SIDE>(pixels);
  }
}

extern "C" {
__global__ __launch_bounds__(THREADS) void transpose(unsigned *image) { run_stage(TRANSPOSE, image); }
__global__ __launch_bounds__(THREADS) void blur(unsigned *image) { run_stage(BLUR, image); }
__global__ __launch_bounds__(THREADS) void count(unsigned *image) { run_stage(COUNT, image); }
__global__ __launch_bounds__(THREADS) void any_filter(unsigned *image, Stage stage) { run_stage(stage, image); }
}
