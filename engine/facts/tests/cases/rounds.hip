// Phases in a loop, each of which calls a math function.
#define KERNEL extern "C" __attribute__((global)) void
#define ID ((int)__builtin_amdgcn_workitem_id_x())

extern "C" __attribute__((device, const)) float __ocml_exp_f32(float);
__attribute__((shared)) float a[256], b[256];

static __attribute__((device)) void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define PHASE(v, assign) v[ID] assign __ocml_exp_f32(out[ID]); sync(); out[ID] += v[255 - ID]; sync();

//? clash fresh => none
KERNEL fresh(float *out, int n) {
  for (int i = 0; i < n; i++) { PHASE(a, =) PHASE(b, =) }
}

//? clash carried => b store in carried
KERNEL carried(float *out, int n) {
  for (int i = 0; i < n; i++) { PHASE(a, +=) PHASE(b, =) }
}
