// PROMISED
// Optimisation may not move the accesses, so LDS is volatile.
#define KERNEL(size) extern "C" __attribute__((global, amdgpu_flat_work_group_size(size, size))) void
#define SHARED __attribute__((shared, used)) volatile
#define ID __builtin_amdgcn_workitem_id_x()
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
#define SYNC (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
              __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
SHARED int a[1024], b[1024];

// Each work-item reads its own element, its neighbour's in the wave, or one of another wave.
// ? hazards own => free
// ? hazards neighbour => lds in a wave
// ? hazards next => lds
KERNEL(256) own() { a[ID] = 1; SYNC; b[ID] = a[ID]; }
KERNEL(256) neighbour() { a[ID] = 1; SYNC; b[ID] = a[ID ^ 63]; }
KERNEL(256) next() { a[ID] = 1; SYNC; b[ID] = a[ID + 1]; }

// Without a shape, work-items of other rows may have the same x.
// ? hazards shapeless => lds
// ? hazards small => lds in a wave
extern "C" __attribute__((global)) void shapeless() { a[ID] = 1; SYNC; b[ID] = a[ID]; }
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 64))) void small() { a[ID] = 1; SYNC; b[ID] = a[0]; }

// Only one of two barriers in a row can go.
// ? hazards twice => lds; free, needs 0
// ? fences twice => 2 2
KERNEL(256) twice() { a[ID] = 1; SYNC; b[ID] = 0; SYNC; b[ID] = a[0]; }

// An unknown offset cancels, unless the two sides have different ones.
// ? hazards shifted => free
// ? hazards shifted_apart => lds
KERNEL(256) shifted(int n) { a[ID + n] = 1; SYNC; b[ID] = a[ID + n]; }
KERNEL(256) shifted_apart(int n, int m) { a[ID + n] = 1; SYNC; b[ID] = a[ID + m]; }

// Nor does it cancel if each work-item has its own.
// ? hazards shifted_each => lds
KERNEL(256) shifted_each(int *in) { int n = in[ID]; a[ID + n] = 1; SYNC; b[ID] = a[ID + n]; }

// A loop of unknown length keeps to a work-item's own elements only if it steps by the group's size.
// ? hazards strided => free
// ? hazards strided_short => lds
KERNEL(256) strided(int n) { ROLLED for (int i = ID; i < n; i += 256) a[i] = 1; SYNC; b[ID] = a[ID + 256]; }
KERNEL(256) strided_short(int n) { ROLLED for (int i = ID; i < n; i += 128) a[i] = 1; SYNC; b[ID] = a[ID + 256]; }

// The next trip's write must wait for this trip's read.
// ? hazards rounds => lds; lds
KERNEL(256) rounds(int n) { ROLLED for (int i = 0; i < n; i++) { a[ID] = i; SYNC; b[ID] = a[0]; SYNC; } }

// The last steps of a reduction are in one wave.
// ? hazards steps => lds; lds; lds in a wave, needs 1; lds in a wave, needs 1
#define STEP(s) if (ID < s) a[ID] += a[ID + s]; SYNC
KERNEL(256) steps() { a[ID] = 1; SYNC; STEP(128); STEP(64); STEP(32); if (ID == 0) b[0] = a[1]; }

// An index from memory may be anything.
// ? hazards gathered => lds
KERNEL(256) gathered(int *in) { a[ID] = 1; SYNC; b[ID] = a[in[ID]]; }

// Global memory counts too.
// ? hazards global_own => free
// ? hazards global_next => global
// ? hazards global_aliased => global
// ? hazards global_apart => free
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * 256 + ID)
KERNEL(256) global_own(int *p) { p[GLOBAL_ID] = 1; SYNC; b[ID] = p[GLOBAL_ID]; }
KERNEL(256) global_next(int *p) { p[GLOBAL_ID] = 1; SYNC; b[ID] = p[GLOBAL_ID + 1]; }
KERNEL(256) global_aliased(int *p, int *q) { b[ID] = p[ID]; SYNC; q[ID] = 1; }
__attribute__((device)) static int first[256], second[256];
KERNEL(256) global_apart() { first[ID] = second[ID]++; SYNC; b[ID] = second[ID] + first[ID]; }

// An atomic tells other groups of the writes before the barrier.
// ? hazards published => global
KERNEL(256) published() { first[ID] = 1; SYNC; if (ID == 0) __atomic_fetch_add(second, 1, __ATOMIC_RELEASE); }

// Unknown code does anything.
// ? hazards calls_out => lds
__attribute__((device)) void unknown();
KERNEL(256) calls_out() { a[ID] = 1; SYNC; unknown(); }

// These barriers wait for each other, although neither has an access near it.
// ? hazards parted => lds, global; lds, global
KERNEL(256) parted() { if (ID < 128) { a[ID] = 1; SYNC; a[ID] = 2; } else { b[ID] = 1; SYNC; __builtin_amdgcn_s_sleep(1); } }

// In one wave they wait for nobody.
// ? hazards parted_lanes => lds in a wave, global in a wave
KERNEL(64) parted_lanes(int *in) { ROLLED for (int i = ID; i < in[0]; i += 64) { a[ID] = 1; SYNC; } b[ID] = 1; }

// Those that leave do not pass the second barrier's fence.
// ? hazards leaving => lds; free, needs 0
KERNEL(256) leaving(int *in) { a[ID] = 1; SYNC; if (in[ID]) return; SYNC; b[ID] = a[0]; }

// Who shares an object, and which part of it.
// ? sharing mine => WorkItem
// ? sharing ours => Wave
// ? sharing everyones => Group
// ? touched mine => 0..2048
// ? touched everyones => 16..1044
// ? touchers shares ours 261 => [64, 65] in [1]
// ? touchers shares mine 4000 => [] in []
SHARED int mine[1024], ours[1024], everyones[1024];
KERNEL(256) shares() {
  ROLLED for (int i = 0; i < 2; i++) mine[2 * ID + i] = 1;
  ours[ID] = 1, everyones[ID + 4] = 1;
  SYNC;
  mine[2 * ID + 1] = ours[ID ^ 1] + everyones[ID + 5];
}
