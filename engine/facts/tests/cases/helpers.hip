// Phases in a loop, whose arrays are filled by helpers that are not inlined.
#define KERNEL extern "C" __attribute__((global)) void
#define HELPER static __attribute__((device, noinline))
#define INLINE static __attribute__((device))

__attribute__((shared)) int a[512], b[512];

INLINE unsigned local_id(int axis) {
  return axis == 0 ? __builtin_amdgcn_workitem_id_x() : __builtin_amdgcn_workitem_id_y();
}

INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define PHASES(first, second)               \
  for (int trip = 0; trip < trips; trip++) { \
    first;                                   \
    sync();                                  \
    *out += a[local_id(0) ^ 1];              \
    sync();                                  \
    second;                                  \
    sync();                                  \
    *out += b[local_id(0) ^ 1];              \
    sync();                                  \
  }

HELPER void fill(int *array, unsigned at, int value) { array[at] = value; }

// Each work-item writes the same bytes in every trip, so the last trip's values are dead.
// ? traced-clash refilled => none
KERNEL refilled(int *out, int trips) { PHASES(fill(a, local_id(0), trip), b[local_id(0)] = trip) }

HELPER void fill_at(int *array, unsigned at, int value) { array[at] = value; }

// ? traced-clash moving => b store in moving
KERNEL moving(int *out, int trips) { PHASES(fill_at(a, local_id(0) + trip, trip), b[local_id(0)] = trip) }
