version: 1
kernels:
  - name: "*"
    group_size: 64
    data: floats
  - name: gemm
    group_size: [16, 16]
    args: { 0: 64, alpha: 1.5, 6: [64, -64], 7: true }
  - name: "blas::gemm<double*"
    dynamic_lds: 4096
    args:
      alpha: 1e-5
      mask: 0xffffffffffffffff
  - { name: _Z4scanPi, group_size: "32, 2, 2", data: ints }
  - name: redcue
    group_size: 256
