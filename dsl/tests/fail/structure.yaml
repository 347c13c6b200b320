rulez: []
imports:
  - set: fixed
    path: fixed.ldsr
rules:
  - name: a
    mach: "v: lds"
  - name: b
    match:
      - v: lds
    do: []
  - name: c
    match: "v: lds"
    do:
      - replase: v
  - name: d
    match: "v: lds"
    do:
      - replace: v
  - match: "v: lds"
    do: []
  - name: e
    name: f
