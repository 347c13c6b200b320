doc: A scalar that is only ever given one constant is replaced by that constant.
version: 1

rules:
  - name: one-value
    doc: A load before the first store reads an undefined value, so it may give the constant too.
    match:
      - "v: lds"
      - "st: store(c, v)"
    where:
      - constant(c)
      - not v.dynamic
      - not v.zeroed
      - not escapes(v)
      # Every access is to the same bytes, as the same type.
      - |-
        all(
          a in accesses(v):
            a.exact and a.exclusive and a.offset == 0 and count(a.indices) == 0 and plain(a.inst)
              and a.inst.type == st.type
        )
      # Every write stores the constant.
      - 'all(a in accesses(v): a.inst.op == "load" or a.inst.op == "store" and operand(a.inst, 0) == c)'
    do:
      - for: a in accesses(v)
        do:
          - if: a.reads
            then:
              - replace: a.inst
                with: c
            else:
              - remove: a.inst
      - for: f in users(v)
        do:
          - remove: uses(v, f)
      - gain: 1

tests:
  - name: a flag that is only set to 7
    with: default
    ir: |
      @flag = internal addrspace(3) global i32 poison
      define amdgpu_kernel void @k(ptr addrspace(1) %out) {
        store i32 7, ptr addrspace(3) @flag
        %x = load i32, ptr addrspace(3) @flag
        store i32 %x, ptr addrspace(1) %out
        ret void
      }
    expect:
      - one-value fires
      - bytes "k" = 0

  - name: a second value
    with: default
    ir: |
      @flag = internal addrspace(3) global i32 poison
      define amdgpu_kernel void @k(ptr addrspace(1) %out) {
        store i32 7, ptr addrspace(3) @flag
        store i32 8, ptr addrspace(3) @flag
        %x = load i32, ptr addrspace(3) @flag
        store i32 %x, ptr addrspace(1) %out
        ret void
      }
    expect: one-value skips
