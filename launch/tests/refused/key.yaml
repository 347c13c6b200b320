kernels:
  - name: é
    groupsize: 64
