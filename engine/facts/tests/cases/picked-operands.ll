; A select or a phi needs only the variables that it can pick.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison
@c = internal addrspace(3) global i32 poison

define internal void @selects(i1 %first) {
  %p = select i1 %first, ptr addrspace(3) @a, ptr addrspace(3) @b
  store i32 0, ptr addrspace(3) %p
  ret void
}

define internal void @also_stores(i1 %first) {
  %p = select i1 %first, ptr addrspace(3) @c, ptr addrspace(3) null
  store i32 0, ptr addrspace(3) @c
  ret void
}

@d = internal addrspace(3) global i32 poison
@e = internal addrspace(3) global i32 poison

define internal void @merges(i1 %first) {
entry:
  br i1 %first, label %end, label %other
other:
  br label %end
end:
  %p = phi ptr addrspace(3) [ @d, %entry ], [ @e, %other ]
  store i32 0, ptr addrspace(3) %p
  ret void
}

;? runners a => yes no either
;? runners d => short long any
;? runners e => long any
;? exclusion yes b => select in selects
;? exclusion long d => br in merges
;? path no a => none
;? plain yes => a b

;? reach yes => a
define amdgpu_kernel void @yes() {
  call void @selects(i1 true)
  ret void
}

;? reach no => b
define amdgpu_kernel void @no() {
  call void @selects(i1 false)
  ret void
}

;? reach either => a b
define amdgpu_kernel void @either(i1 %first) {
  call void @selects(i1 %first)
  ret void
}

;? reach second_use => c
define amdgpu_kernel void @second_use() {
  call void @also_stores(i1 false)
  ret void
}

;? reach short => d
define amdgpu_kernel void @short() {
  call void @merges(i1 true)
  ret void
}

;? reach long => e
define amdgpu_kernel void @long() {
  call void @merges(i1 false)
  ret void
}

;? reach any => d e
define amdgpu_kernel void @any(i1 %first) {
  call void @merges(i1 %first)
  ret void
}
