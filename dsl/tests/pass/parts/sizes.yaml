defs:
  - name: big
    value: 1KiB
