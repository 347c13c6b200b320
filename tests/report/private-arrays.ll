; `report` names a private array exactly where llc then moves it into LDS, and says how many bytes that adds.
; RUN: lds-opt report %s | awk '$1 == "bytes" { size[++n] = $2 } $1 == "llc" { size[n] += $4 } \
; RUN:   END { for (k = 1; k <= n; k++) print size[k] }' > %t.ours
; RUN: lds-opt rewrite %s | llc -O2 | awk '$2 == "LDSByteSize:" { print $3 }' | diff %t.ours -
; RUN: lds-opt report %s --kernel moved | grep 'llc may add 10240 bytes: private array .a, of 40 bytes a work-item'
; RUN: lds-opt report %s --kernel moved --with reserve --param reserve_bytes=4 | not grep 'llc may add'
target triple = "amdgcn-amd-amdhsa"

%entry = type { i32, i8 }
@cursor = internal addrspace(3) global i32 poison, align 4
@given = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @moved(ptr addrspace(1) %out) #0 {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @too_large(ptr addrspace(1) %out) #0 {
  %a = alloca [9 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [9 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @vector(ptr addrspace(1) %out) #0 {
  %a = alloca [8 x i32], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [8 x i32], ptr addrspace(5) %a, i32 0, i32 %i
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @long_vector(ptr addrspace(1) %out) #1 {
  %a = alloca [32 x i32], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [32 x i32], ptr addrspace(5) %a, i32 0, i32 %i
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @too_long_for_a_vector(ptr addrspace(1) %out) #1 {
  %a = alloca [40 x i32], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [40 x i32], ptr addrspace(5) %a, i32 0, i32 %i
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @volatile(ptr addrspace(1) %out) #0 {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store volatile i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @escaped(ptr addrspace(1) %out) #0 {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  store ptr addrspace(5) %p, ptr addrspace(1) %out
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @out_of_bounds(ptr addrspace(1) %out) #0 {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @dynamic(ptr addrspace(1) %out) #0 {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @given
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @lds_argument(ptr addrspace(1) %out, ptr addrspace(3) %lds) #0 {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @unoptimised(ptr addrspace(1) %out) #0 noinline optnone {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @turned_off(ptr addrspace(1) %out) #0 "target-features"="-promote-alloca" {
  %a = alloca [5 x %entry], align 4, addrspace(5)
  %i = load volatile i32, ptr addrspace(3) @cursor
  %p = getelementptr inbounds [5 x %entry], ptr addrspace(5) %a, i32 0, i32 %i, i32 0
  store i32 %i, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %a
  store i32 %x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx1100" "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { "target-cpu"="gfx1100" "amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="1,2" }
