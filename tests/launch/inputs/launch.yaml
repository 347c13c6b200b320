version: 1
kernels:
  - { name: "*", group_size: 64, args: { n: 7 } }
  - { name: transpose, group_size: [16, 16] }
  - { name: staged, dynamic_lds: 20000 }
