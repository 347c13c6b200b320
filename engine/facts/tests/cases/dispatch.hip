// Constants, callbacks and virtual calls, as clang spells them.
#define DEVICE __attribute__((device, noinline))
#define KERNEL extern "C" __attribute__((global))
#define SHARED __attribute__((shared))

SHARED int a, b, c;
static DEVICE void use_a(int x) { *(volatile int *)&a = x; }
static DEVICE void use_b(int x) { *(volatile int *)&b = x; }
static DEVICE void use_c(int x) { *(volatile int *)&c = x; }

DEVICE void pick(int n, bool skip) {
  if (skip) return;
  if (n == 1) use_a(n);
  else if (n == 2 || n == 7) use_b(n);
  else use_c(n);
}
DEVICE void outer(int n) {
  int m = 0;
  m = n + 1;
  pick(m, false);
}
//? reach two_of_three => a b
KERNEL void two_of_three() { outer(0); outer(1); pick(3, true); }
//? reach chosen => b c
KERNEL void chosen(int x) { int n = 7; if (x) n = 3; pick(n, false); }

using Callback = void (*)(int);
DEVICE void launch(Callback f) { f(1); }
//? reach callback => b
KERNEL void callback() { launch(use_b); }

struct Ops { int scale; Callback first, second; };
DEVICE void run_second(const Ops &ops) { ops.second(ops.scale); }
DEVICE void run_first(Ops ops) { ops.first(ops.scale); }
//? reach by_reference => c
KERNEL void by_reference() { Ops ops = {1, use_a, use_c}; run_second(ops); }
//? reach by_value => b
KERNEL void by_value(int n) { Ops ops = {n, use_b, use_c}; Ops copy = ops; run_first(copy); }

DEVICE void change(Ops *ops) { ops->second = use_b; }
//? reach changed => b c
KERNEL void changed(int x) { Ops ops = {1, use_a, use_c}; if (x) change(&ops); run_second(ops); }

//? reach table => a c
KERNEL void table(int i) { static const Callback all[] = {use_a, use_c}; all[i](i); }

extern "C" __attribute__((device, weak)) void __cxa_pure_virtual() { __builtin_trap(); }
struct Shape {
  DEVICE virtual int sides() const { return 0; }
  DEVICE virtual void draw() const = 0;
};
struct Circle : Shape { DEVICE void draw() const override { use_a(1); } };
struct Square : Shape { DEVICE void draw() const override { use_b(1); } };
DEVICE void show(const Shape &shape) { shape.draw(); }
//? reach circle => a
KERNEL void circle() { show(Circle()); }
//? reach square => b
KERNEL void square() { Square square; show(square); }
//? reach any_shape => a b
KERNEL void any_shape(const Shape *shape) { show(*shape); }
