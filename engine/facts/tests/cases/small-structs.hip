// A struct of two integers is passed and returned as `[2 x i32]`.
#define DEVICE static __attribute__((device, noinline))
#define KERNEL extern "C" __attribute__((global))

__attribute__((shared)) volatile int a, b;

struct Options { int mode, value; };

DEVICE Options make(int mode, int value) { return {mode, value}; }

DEVICE void run(Options options) {
  if (options.mode) a = options.value;
  else b = options.value;
}

//? reach passed => a
KERNEL void passed(int n) { run({1, n}); }

//? reach returned => b
KERNEL void returned(int n) { run(make(0, n)); }

//? reach swapped => a b
KERNEL void swapped(int n) { run(make(n, 0)); }
