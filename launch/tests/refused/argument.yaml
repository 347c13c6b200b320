kernels:
  - name: k
    args: { n: many }
