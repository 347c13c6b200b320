kernels:
  - name: *gemm
