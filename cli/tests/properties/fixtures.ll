; The part of every random module that does not vary.

@left = internal addrspace(3) global [64 x i32] poison, align 4
@right = internal addrspace(3) global [64 x i32] poison, align 4
@turn = internal addrspace(1) global i32 0
@tickets = internal addrspace(1) global i32 0

; Half of the group goes after the other, and each half then uses a variable of its own.
define internal i32 @take_turns() #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %half = lshr i32 %id, 6
  %lane = and i32 %id, 63
  %wave_size = call i32 @llvm.amdgcn.wavefrontsize()
  %has_two_waves = icmp eq i32 %wave_size, 64
  br i1 %has_two_waves, label %wait, label %skip
skip:
  ret i32 0
wait:
  %turn = load atomic i32, ptr addrspace(1) @turn syncscope("workgroup") acquire, align 4
  %whose = and i32 %turn, 1
  %is_mine = icmp eq i32 %whose, %half
  br i1 %is_mine, label %locked, label %wait
locked:
  %ticket = load i32, ptr addrspace(1) @tickets
  %next = add i32 %ticket, 1
  store i32 %next, ptr addrspace(1) @tickets
  store atomic i32 %next, ptr addrspace(1) @turn syncscope("workgroup") release, align 4
  %is_odd = trunc i32 %ticket to i1
  br i1 %is_odd, label %odd, label %even
even:
  %l = getelementptr i32, ptr addrspace(3) @left, i32 %lane
  store i32 1, ptr addrspace(3) %l
  %x = load i32, ptr addrspace(3) %l
  br label %end
odd:
  %r = getelementptr i32, ptr addrspace(3) @right, i32 %lane
  store i32 2, ptr addrspace(3) %r
  %y = load i32, ptr addrspace(3) %r
  br label %end
end:
  %result = phi i32 [ %x, %even ], [ %y, %odd ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret i32 %result
}

@spare = internal addrspace(3) global i32 poison, align 4

; The two callbacks give one result, as an optimiser may pick either for a pointer that was never set.
define internal i32 @given() #0 {
  ret i32 7
}

define internal i32 @fallback() #0 {
  store i32 7, ptr addrspace(3) @spare
  %x = load i32, ptr addrspace(3) @spare
  ret i32 %x
}

define internal i32 @given_or_fallback(ptr %maybe) #0 {
  %frozen = freeze ptr %maybe
  %is_given = icmp eq ptr %frozen, @given
  %callee = select i1 %is_given, ptr %frozen, ptr @fallback
  %x = call i32 %callee()
  ret i32 %x
}

; 4, 9 or 10.
define internal i32 @obscure_mode(ptr addrspace(1) %out) #0 {
  %word = load i32, ptr addrspace(1) %out
  %p = trunc i32 %word to i1
  %q = icmp slt i32 %word, 0
  %x = select i1 %p, i32 1, i32 6
  %y = select i1 %q, i32 3, i32 9
  %sum = add i32 %x, %y
  %mode = urem i32 %sum, 11
  ret i32 %mode
}
