kernels:
  - name: k
    dynamic_lds: -4
