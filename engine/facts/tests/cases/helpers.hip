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

HELPER void fill_either(int *array, unsigned at, int value) { array[at] = value; }

// One helper serves both arrays, and each call writes one of them.
// ? traced-clash shared_helper => none
KERNEL shared_helper(int *out, int trips) {
  PHASES(fill_either(a, local_id(0), trip), fill_either(b, local_id(0), trip))
}

__attribute__((shared)) int c[512];

HELPER void fill_any(int *array, unsigned at, int value) { array[at] = value; }

// In some trips `a` keeps its values.
// ? traced-clash sometimes => b store in sometimes
KERNEL sometimes(int *out, int trips) {
  PHASES(fill_any(trip % 3 ? c : a, local_id(0), trip), b[local_id(0)] = trip)
}

HELPER int copy_across(int *from, int *to, unsigned at, int value) {
  to[at] = value;
  asm volatile("" ::: "memory");
  return from[at];
}

// The read has the offset of the write before it, but may be in another array.
// ? traced-clash other_array => b store in other_array
KERNEL other_array(int *out, int trips) {
  for (int trip = 0; trip < trips; trip++) {
    *out += copy_across(a, trip % 3 ? c : a, *out & 511, trip);
    sync();
    b[local_id(0)] = trip;
    sync();
  }
}
