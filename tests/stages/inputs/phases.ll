; Two tiles of 2,048 bytes, each walked by columns in a phase of its own.
target triple = "amdgcn-amd-amdhsa"
@_ZZ1kE5first = internal addrspace(3) global [16 x [32 x i32]] poison, align 16
@_ZZ1kE6second = internal addrspace(3) global [16 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="256,256" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = and i32 %id, 15
  %upper = and i32 %id, 16
  %pair = lshr i32 %id, 5
  %y = or i32 %upper, %pair
  %other = xor i32 %x, 5
  %p1 = getelementptr [32 x i32], ptr addrspace(3) @_ZZ1kE5first, i32 %x, i32 %y
  store i32 %id, ptr addrspace(3) %p1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %q1 = getelementptr [32 x i32], ptr addrspace(3) @_ZZ1kE5first, i32 %other, i32 %y
  %v1 = load i32, ptr addrspace(3) %q1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %p2 = getelementptr [32 x i32], ptr addrspace(3) @_ZZ1kE6second, i32 %x, i32 %y
  store i32 %v1, ptr addrspace(3) %p2
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %q2 = getelementptr [32 x i32], ptr addrspace(3) @_ZZ1kE6second, i32 %other, i32 %y
  %v2 = load i32, ptr addrspace(3) %q2
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v2, ptr addrspace(1) %mine
  ret void
}
