// The two built-ins that kernels.cl uses, so that clang needs no device library.
#define CLK_LOCAL_MEM_FENCE 1
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define barrier(flags)                                     \
  do {                                                     \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); \
  } while (0)
