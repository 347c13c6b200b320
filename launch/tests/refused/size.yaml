kernels:
  - name: k
    group_size: [64, 32]
