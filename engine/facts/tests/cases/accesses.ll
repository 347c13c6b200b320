; Accesses, the alignment of their offsets, and escapes.
target triple = "amdgcn-amd-amdhsa"

@plain = internal addrspace(3) global [64 x i32] poison
@walked = internal addrspace(3) global [64 x i32] poison
@left = internal addrspace(3) global [64 x i32] poison
@right = internal addrspace(3) global [64 x i32] poison
@nullable = internal addrspace(3) global [64 x i32] poison
@copied = internal addrspace(3) global [64 x i32] poison
@dma = internal addrspace(3) global [64 x i32] poison
@passed = internal addrspace(3) global [64 x i32] poison
@stored = internal addrspace(3) global [64 x i32] poison
@number = internal addrspace(3) global [64 x i32] poison
@compared = internal addrspace(3) global [64 x i32] poison
@other = internal addrspace(3) global [64 x i32] poison
@aliased = internal addrspace(3) global [64 x i32] poison
@second = internal alias i32, getelementptr (i8, ptr addrspace(3) @aliased, i32 8)

declare void @take(ptr addrspace(3))

;? accesses plain => w 4 at 1024; rw 4 at 8; r 16 at 16
;? escape plain => none
;? accesses left => w 4 at 1 shared
;? accesses nullable => w 4 at 1024
;? escape nullable => none
;? accesses copied => w ? at 1024; r ? at 4
;? accesses dma => w ? at 1024 dma
;? escape passed => call in k, leaves k
;? escape stored => store in k, leaves k
;? escape number => store in k, leaves k
;? escape compared => icmp in k
;? accesses aliased => w 4 at 8
;? addresses aliased => 8
;? accesses walked => w 4 at 8
;? escape walked => none
;? addresses walked => inexact
define amdgpu_kernel void @k(i32 %i, i1 %c, ptr addrspace(1) %out) {
entry:
  store i32 0, ptr addrspace(3) @plain
  %sum = atomicrmw add ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @plain, i32 24), i32 1 monotonic
  %four = shl i32 %i, 2
  %wide = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @plain to ptr), i32 %four
  %v = load <4 x i32>, ptr %wide
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %wide)
  %side = select i1 %c, ptr addrspace(3) @left, ptr addrspace(3) @right
  store i32 0, ptr addrspace(3) %side
  %maybe = select i1 %c, ptr addrspacecast (ptr addrspace(3) @nullable to ptr), ptr null
  %null = icmp eq ptr %maybe, null
  store i32 0, ptr %maybe
  call void @llvm.memmove.p3.p3.i32(ptr addrspace(3) @copied, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @copied, i32 4), i32 %i, i1 false)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @dma, i32 4, i32 0, i32 0)
  call void @take(ptr addrspace(3) @passed)
  store ptr addrspace(3) @stored, ptr addrspace(1) %out
  store i32 ptrtoint (ptr addrspace(3) @number to i32), ptr addrspace(1) %out
  %same = icmp eq ptr addrspace(3) @compared, @other
  store i32 0, ptr addrspace(3) @second
  br label %loop
loop:
  %p = phi ptr addrspace(3) [ @walked, %entry ], [ %next, %loop ]
  store i32 0, ptr addrspace(3) %p
  %next = getelementptr i8, ptr addrspace(3) %p, i32 8
  %more = icmp ne ptr addrspace(3) %next, getelementptr (i8, ptr addrspace(3) @walked, i32 256)
  br i1 %more, label %loop, label %end
end:
  ret void
}
