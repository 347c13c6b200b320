#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(256, 256))) void reverse(int *data) {
  __shared__ int tile[256];
  unsigned id = __builtin_amdgcn_workitem_id_x();
  tile[id] = data[id];
  data[id] = tile[255 - id];
}
