// Just enough of HIP to compile the benchmark's device code with plain clang, without ROCm.
#pragma once

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(n) __attribute__((amdgpu_flat_work_group_size(1, n)))
#define INLINE static __device__ inline __attribute__((always_inline))

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct alignas(16) float4 { float x, y, z, w; };

#define AXES(name, builtin)                                          \
  struct name##_t {                                                  \
    INLINE unsigned get_x() { return builtin##_x(); }                \
    INLINE unsigned get_y() { return builtin##_y(); }                \
    __declspec(property(get = get_x)) unsigned x;                    \
    __declspec(property(get = get_y)) unsigned y;                    \
  };                                                                 \
  static constexpr name##_t name {}
AXES(threadIdx, __builtin_amdgcn_workitem_id);
AXES(blockIdx, __builtin_amdgcn_workgroup_id);
AXES(blockDim, __builtin_amdgcn_workgroup_size);

extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, unsigned long shared = 0, void *stream = 0);
extern "C" int hipConfigureCall(dim3 grid, dim3 block, unsigned long shared = 0, void *stream = 0);
extern "C" __device__ inline void __cxa_pure_virtual() { __builtin_trap(); }
__device__ inline void *operator new(unsigned long, void *place) { return place; }

INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <class T> INLINE T atomicAdd(T *at, T value) { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
template <class T> INLINE T atomicOr(T *at, T value) { return __atomic_fetch_or(at, value, __ATOMIC_RELAXED); }
INLINE float __expf(float x) { return __builtin_amdgcn_exp2f(x * 1.442695f); }
INLINE float rsqrtf(float x) { return __builtin_amdgcn_rsqf(x); }
INLINE float fabsf(float x) { return __builtin_fabsf(x); }
INLINE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }

INLINE int __syncthreads_count(int predicate) {
  __shared__ int count;
  count = 0;
  __syncthreads();
  atomicAdd(&count, int(predicate != 0));
  __syncthreads();
  const int result = count;
  __syncthreads();
  return result;
}
INLINE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
