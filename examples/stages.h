// Three image stages. A work-group of 256 threads stages a square tile in LDS, and writes it back changed.
#pragma once
#include "tiny_hip.h"

constexpr unsigned THREADS = 256;

template <unsigned SIDE> __device__ void transpose_tile(unsigned *pixels) {
  __shared__ unsigned tile[SIDE][SIDE + 1];
  for (unsigned i = thread_index(); i < SIDE * SIDE; i += THREADS)
    tile[i / SIDE][i % SIDE] = pixels[i];
  __syncthreads();
  for (unsigned i = thread_index(); i < SIDE * SIDE; i += THREADS)
    pixels[i] = tile[i % SIDE][i / SIDE];
}

template <unsigned SIDE> __device__ void blur_tile(unsigned *pixels) {
  __shared__ unsigned rows[SIDE * SIDE];
  for (unsigned i = thread_index(); i < SIDE * SIDE; i += THREADS)
    rows[i] = pixels[i];
  __syncthreads();
  for (unsigned i = thread_index() + SIDE; i < SIDE * (SIDE - 1); i += THREADS)
    pixels[i] = (rows[i - SIDE] + 2 * rows[i] + rows[i + SIDE]) / 4;
}

// Replaces each pixel by the number of pixels that have its level.
template <unsigned SIDE> __device__ void count_tile(unsigned *pixels) {
  constexpr unsigned LEVELS = 2048;
  __shared__ unsigned histogram[LEVELS];
  for (unsigned i = thread_index(); i < LEVELS; i += THREADS)
    histogram[i] = 0;
  __syncthreads();
  for (unsigned i = thread_index(); i < SIDE * SIDE; i += THREADS)
    __atomic_fetch_add(&histogram[pixels[i] % LEVELS], 1, __ATOMIC_RELAXED);
  __syncthreads();
  for (unsigned i = thread_index(); i < SIDE * SIDE; i += THREADS)
    pixels[i] = histogram[pixels[i] % LEVELS];
}

enum Stage { TRANSPOSE, BLUR, COUNT };

// Out of line, so that all kernels share one copy of the code.
template <unsigned SIDE> __device__ __noinline__ void run_stage(Stage stage, unsigned *image) {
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

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS) void
