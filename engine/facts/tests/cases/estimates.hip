#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared, used))
#define ID __builtin_amdgcn_workitem_id_x()
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// A column that is walked by a pointer, in a function.
// ? samples columns 128 tile => 32 of 64 lanes 64 apart
SHARED int tile[128 * 16];
static __attribute__((device, noinline)) void fill(int *p, int value) {
  ROLLED for (int *end = p + 16; p != end; p++) *p = value;
}
KERNEL columns(int value) { fill(tile + 16 * ID, value); }

// Each step of a reduction has fewer lanes, and only the first has two waves.
// ? samples reduce 256 sums => 1 of 1 lanes 0 apart, 1 of 2 lanes 8 apart, 1 of 4 lanes 8 apart, 1 of 8 lanes 8 apart, 1 of 16 lanes 8 apart, 1 of 32 lanes 8 apart, 3 of 64 lanes 8 apart
SHARED int sums[256];
KERNEL reduce() {
  ROLLED for (unsigned s = 128; s > 0; s >>= 1) if (ID < s) sums[2 * ID] = s;
}

// Long loops are counted without being run.
// ? runs long_loops 128 cells => 2000000000
SHARED volatile int cells[64];
KERNEL long_loops() {
  ROLLED for (int i = 0; i < 1000000; i++) ROLLED for (int j = 0; j < 3000; j += 3) cells[(i + j) & 63] = j;
}

// Code behind an unknown flag is tried too, and code behind a false guard is not.
// ? runs flags 64 flagged => 1
// ? runs flags 64 guarded => 0
SHARED int flagged[64], guarded[64];
KERNEL flags(int mode) {
  if (mode == 0) flagged[ID] = 1;
  if (ID == 100) guarded[0] = 1;
}

// The group's size is read from the launch.
// ? runs strides 128 strided => 16
SHARED volatile int strided[1024];
KERNEL strides() {
  ROLLED for (unsigned i = ID; i < 1024; i += __builtin_amdgcn_workgroup_size_x()) strided[i] = 0;
}

// Bounds, indices and conditions that go through floating point.
// ? runs float_bound 64 bounded => 48
SHARED volatile int bounded[64];
KERNEL float_bound(int n) {
  int end = __builtin_fminf(n, 48.5f);
  ROLLED for (int i = 0; i < end; i++) bounded[i] = 0;
}
// ? samples float_index 64 scaled => 1 of 21 lanes 12 apart
SHARED int scaled[256];
static __attribute__((device, noinline)) float up(double x) { return __builtin_ceil(x); }
KERNEL float_index() {
  if (ID * 0.25f <= 5.0f) scaled[(unsigned)up(ID * 2.5)] = 0;
}

// A bound that is guessed too large gives no samples outside the variable.
// ? samples overrun 64 short_row => 1 of 32 lanes 4 apart, 1 of 64 lanes 4 apart
SHARED volatile int short_row[96];
KERNEL overrun(int n) {
  ROLLED for (int i = ID; i < n; i += 64) short_row[i] = 0;
}

// A start that is guessed too large keeps the pattern, and a stride that is invents none.
// ? samples far_start 64 started => 1 of 64 lanes 8 apart
// ? samples far_start 64 spread => 1 of 1 lanes 0 apart
SHARED int started[200], spread[200];
KERNEL far_start(int n) {
  started[n + 2 * ID] = 0;
  spread[n * ID] = 0;
}

// Nothing is known of the slots that an atomic hands out.
// ? runs slots 64 queue => 1
// ? samples slots 64 queue => none
SHARED int queue[256];
KERNEL slots(int *next) { queue[__atomic_fetch_add(next, 1, __ATOMIC_RELAXED)] = 0; }
