// The little of HIP that the examples use, so that they compile without ROCm.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))

__device__ inline unsigned thread_index() { return __builtin_amdgcn_workitem_id_x(); }
__device__ inline unsigned block_index() { return __builtin_amdgcn_workgroup_id_x(); }

__device__ inline void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Clang's host stubs for kernels call this.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               unsigned long dynamic_lds, void *stream);
