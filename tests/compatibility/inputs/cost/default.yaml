# Keeps occupancy, then takes the rules' gains, then saves LDS, then avoids lookups.
version: 1
order: [occupancy, llc-occupancy, gain, allocated, access, bytes]

# Roughly the instructions that llc emits for each operation. Reading the kernel id also holds a register
# in every caller.
prices:
  kernel-id: 4
  by-kernel: 2
  constant-load: 7
  lds-load: 2
  load: 4
  store: 2
  copy: 4
  fence: 1
  intrinsic: 1
  arithmetic: 1

# Each loop around a site multiplies its prices by this.
loop_weight: 4
