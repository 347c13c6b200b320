# LDS figures of each processor, in bytes. A cost model can add families under `targets`.
#
# `limit` and `wave_size` are measured with llc 22. `unit` and `cu_mode` are fitted to the occupancy that it
# prints. `granule` is the hardware's allocation unit, which llc 22 ignores: it is from AMDGPUUsage, and for
# gfx1030 to gfx1201 from llvm-project pull request 219495. The 512 of gfx101x is uncertain.
version: 1
targets:
  - cpus: [gfx600, gfx601, gfx602, tahiti, pitcairn, verde, hainan, oland, generic, generic-hsa]
    limit: 32768
    granule: 256
    wave_size: 64
    max_waves: 10
    unit: { lds: 32768, simds: 4, max_groups: 16 }
  - cpus: [gfx700, gfx701, gfx702, gfx703, gfx704, gfx705, gfx801, gfx803, gfx810, gfx900, gfx902, gfx904,
      gfx906, gfx908, gfx909, gfx90c, gfx9-generic,
      kaveri, hawaii, kabini, mullins, bonaire, carrizo, fiji, polaris10, polaris11, stoney]
    limit: 65536
    granule: 512
    wave_size: 64
    max_waves: 10
    unit: { lds: 65536, simds: 4, max_groups: 16 }
  - cpus: [gfx802, gfx805, iceland, tonga, tongapro]
    limit: 65536
    granule: 512
    wave_size: 64
    max_waves: 10
    wave_cap: 8 # These always reserve 96 scalar registers.
    unit: { lds: 65536, simds: 4, max_groups: 16 }
  - cpus: [gfx90a, gfx942, gfx9-4-generic]
    limit: 65536
    granule: 512
    wave_size: 64
    max_waves: 8
    unit: { lds: 65536, simds: 4, max_groups: 16 }
  - cpus: [gfx950]
    limit: 163840
    granule: 1280
    wave_size: 64
    max_waves: 8
    unit: { lds: 163840, simds: 4, max_groups: 16 }
  - cpus: [gfx1010, gfx1011, gfx1012, gfx1013, gfx10-1-generic]
    limit: 65536
    granule: 512
    wave_size: 32
    max_waves: 20
    unit: { lds: 131072, simds: 4, max_groups: 32 }
    cu_mode: { lds: 65536, simds: 2, max_groups: 16 }
  - cpus: [gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102,
      gfx1103, gfx1150, gfx1151, gfx1152, gfx1153, gfx1200, gfx1201, gfx10-3-generic, gfx11-generic,
      gfx12-generic]
    limit: 65536
    granule: 1024
    wave_size: 32
    max_waves: 16
    unit: { lds: 131072, simds: 4, max_groups: 32 }
    cu_mode: { lds: 65536, simds: 2, max_groups: 16 }
  - cpus: [gfx1250, gfx1251]
    limit: 327680
    granule: 2048
    wave_size: 32
    max_waves: 16
    unit: { lds: 327680, simds: 4, max_groups: 16 }
