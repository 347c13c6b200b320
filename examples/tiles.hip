// A transpose and a reduction, as textbooks first write them.
#include "tiny_hip.h"

#define KERNEL(threads) extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(threads, threads))) void

// Each wave writes rows of the tile and reads columns, whose elements all lie in one bank.
KERNEL(256) transpose(const float *in, float *out) {
  __shared__ float tile[32][32];
  unsigned x = thread_index() % 32, y = thread_index() / 32, block = block_index() * 1024;
  for (unsigned row = 0; row < 32; row += 8)
    tile[y + row][x] = in[block + (y + row) * 32 + x];
  __syncthreads();
  for (unsigned row = 0; row < 32; row += 8)
    out[block + (y + row) * 32 + x] = tile[x][y + row];
}

// The array has room for any group, and the last steps wait for all waves although only one works.
KERNEL(256) reduce(const int *in, int *out) {
  __shared__ int sums[1024];
  unsigned me = thread_index();
  sums[me] = in[block_index() * 256 + me];
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (me < half)
      sums[me] += sums[me + half];
  }
  if (me == 0)
    out[block_index()] = sums[0];
}
