rules:
  - name: a
    match: v: lds
