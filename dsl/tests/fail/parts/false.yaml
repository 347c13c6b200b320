equalities:
  - match: sdiv(x, 2)
    rewrite: x >> 1
