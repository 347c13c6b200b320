#define KERNEL extern "C" __attribute__((global)) void
#define ID __builtin_amdgcn_workitem_id_x()
#define SYNC (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
              __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
__attribute__((shared, used)) volatile int a[64], b[64], c[64];
static __attribute__((device, noinline)) void put(volatile int *p) __asm__("put");
static __attribute__((device, noinline)) int get(volatile int *p) __asm__("get");
static __attribute__((device)) void put(volatile int *p) { p[ID] = 1; }
static __attribute__((device)) int get(volatile int *p) { return p[63 - ID]; }

// The same functions serve one variable, and then the other.
// ? traced-clash in_turn => none
// ? traced-clash read_late => b store in put
// ? traced-clash unordered => b store in put
KERNEL in_turn() { put(a); SYNC; get(a); SYNC; put(b); SYNC; get(b); }
KERNEL read_late() { put(a); SYNC; put(b); SYNC; get(a); }
KERNEL unordered() { put(a); SYNC; get(a); put(b); }

// A choice with a third variable does no harm, and one between the two does.
// ? traced-clash third => none
// ? traced-clash either => a store in put
KERNEL third(int n) { put(n ? a : c); SYNC; get(a); SYNC; put(b); }
KERNEL either(int n) { b[0] = 1; put(n ? a : b); SYNC; get(b); }

// A barrier in assembly orders LDS if it waits for it first.
// ? traced-clash waited => none
// ? traced-clash not_waited => b store in put
// ? traced-clash jumped => b store in put
KERNEL waited() { put(a); __asm__ volatile("s_waitcnt vmcnt(1) & lgkmcnt(0)\n s_barrier" ::: "memory"); put(b); }
KERNEL not_waited() { put(a); __asm__ volatile("s_waitcnt lgkmcnt(1)\n s_barrier" ::: "memory"); put(b); }
KERNEL jumped() { put(a); __asm__ volatile("s_waitcnt lgkmcnt(0)\n s_branch 1\n s_barrier" ::: "memory"); put(b); }
