// Each kernel is right as it stands, and has one planted fault with -DFAULTY.
#ifndef FAULTY
#define FAULTY 0
#endif
#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// No barrier before the read.
KERNEL transpose(global int *data) {
  local int tile[16][17];
  unsigned id = get_local_id(0);
  tile[id / 16][id % 16] = data[id];
  if (!FAULTY) SYNC;
  data[id] = tile[id % 16][id / 16];
}

// No barrier before the next tiles overwrite these.
KERNEL product(global int *data) {
  local int left[16][16], right[16][16];
  unsigned id = get_local_id(0), row = id / 16, column = id % 16;
  int sum = 0;
  for (int tile = 0; tile < 64; tile++) {
    left[row][column] = data[256 * tile + id] & 255;
    right[row][column] = data[256 * tile + id] >> 8 & 255;
    SYNC;
    for (int k = 0; k < 16; k++) sum += left[row][k] * right[k][column];
    if (!FAULTY) SYNC;
  }
  data[id] = sum;
}

// The last element of the halo is never written.
KERNEL stencil(global int *data) {
  local int row[258];
  unsigned id = get_local_id(0);
  row[id] = data[id];
  if (id < 2 - FAULTY) row[256 + id] = data[256 + id];
  SYNC;
  data[512 + id] = row[id] ^ row[id + 1] ^ row[id + 2];
}

// The array is one element short.
KERNEL shift(global int *data) {
  local int row[257 - FAULTY];
  unsigned id = get_local_id(0);
  if (id == 0) row[0] = 0;
  row[id + 1] = data[id];
  SYNC;
  data[id] = row[id];
}

// Work-items leave the loop, and its barrier, once they have nothing to add.
KERNEL reduce(global int *data) {
  local int sums[256];
  unsigned id = get_local_id(0);
  sums[id] = data[id] & 255;
  SYNC;
  for (unsigned width = 128; width > (FAULTY ? id : 0); width /= 2) {
    if (id < width) sums[id] += sums[id + width];
    SYNC;
  }
  if (id == 0) data[0] = sums[0];
}

// Neighbours swap values with no barrier, which only lanes that run in step survive.
KERNEL swap(global int *data) {
  local int row[256];
  unsigned id = get_local_id(0);
  row[id] = data[id];
  if (!FAULTY) SYNC;
  data[id] = row[id ^ 1];
}
