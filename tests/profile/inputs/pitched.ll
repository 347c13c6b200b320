; One access of 16 bytes at `(l % 16) * pitch + ((l / 16) ^ (l & mask)) * 16`.
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [4096 x i8] poison, align 16

define amdgpu_kernel void @read(i32 %pitch, i32 %mask) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = urem i32 %lane, 16
  %plain = udiv i32 %lane, 16
  %twist = and i32 %lane, %mask
  %column = xor i32 %plain, %twist
  %start = mul i32 %row, %pitch
  %line = getelementptr i8, ptr addrspace(3) @lds, i32 %start
  %address = getelementptr <4 x i32>, ptr addrspace(3) %line, i32 %column
  %value = load volatile <4 x i32>, ptr addrspace(3) %address, align 16
  ret void
}

define amdgpu_kernel void @write(i32 %pitch, i32 %mask) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = urem i32 %lane, 16
  %plain = udiv i32 %lane, 16
  %twist = and i32 %lane, %mask
  %column = xor i32 %plain, %twist
  %start = mul i32 %row, %pitch
  %line = getelementptr i8, ptr addrspace(3) @lds, i32 %start
  %address = getelementptr <4 x i32>, ptr addrspace(3) %line, i32 %column
  store volatile <4 x i32> zeroinitializer, ptr addrspace(3) %address, align 16
  ret void
}
