// Indices and barriers behind the helper functions that HIP's headers put round them.
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global))
#define SHARED __attribute__((shared))

static DEVICE unsigned long local_id(unsigned axis) {
  switch (axis) {
  case 0: return __builtin_amdgcn_workitem_id_x();
  case 1: return __builtin_amdgcn_workitem_id_y();
  default: return 0;
  }
}
static DEVICE unsigned thread(unsigned axis) { return local_id(axis); }

static DEVICE void barrier(int flags) {
  if (flags) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (flags) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

SHARED float masked[32][32], looped[32][32], a[256], b[256];

//? addresses masked => 0 + 128*[0,7]! + 4*[0,31]!; 0 + 128*[0,31]! + 4*[0,7]!
KERNEL __attribute__((amdgpu_flat_work_group_size(1, 256))) void transpose(float *p) {
  int x = thread(0) & 31, y = thread(0) / 32;
  masked[y][x] = *p;
  barrier(1);
  *p = masked[x][y];
}

//? addresses looped => 0 + 128*[0,31]! + 4*[0,31]
KERNEL void rows(float *p) {
#pragma nounroll
  for (int k = 0; k < 32; ++k) *(volatile float *)&looped[thread(0) % 32][k] = p[k];
}

static DEVICE void reverse(float *p, int rounds, int flags) {
  unsigned t = thread(0);
#pragma nounroll
  for (int i = 0; i < rounds; ++i) {
    if (t < 100) a[t] = p[t];
    barrier(1);
    p[t] = a[255 - t];
    barrier(flags);
  }
  b[t] = p[t];
  barrier(1);
  p[t] = b[255 - t];
}
//? clash fenced => none
KERNEL void fenced(float *p, int rounds) { reverse(p, rounds, 1); }
