; Each way in which a function pointer can get to an unknown call.
target triple = "amdgcn-amd-amdhsa"

@argument = internal addrspace(3) global i32 poison
@asm = internal addrspace(3) global i32 poison
@boxed = internal addrspace(3) global i32 poison
@copied = internal addrspace(3) global i32 poison
@exported = internal addrspace(3) global i32 poison
@integer = internal addrspace(3) global i32 poison
@listed = internal addrspace(3) global i32 poison
@late = internal addrspace(3) global i32 poison
@mutable = internal addrspace(3) global i32 poison
@named = internal addrspace(3) global i32 poison
@returned = internal addrspace(3) global i32 poison
@stored = internal addrspace(3) global i32 poison
@table = internal addrspace(3) global i32 poison
@vector = internal addrspace(3) global i32 poison
@weak = internal addrspace(3) global i32 poison
@kept = internal addrspace(3) global i32 poison
@visible = addrspace(1) constant ptr @use_listed
@variable = internal addrspace(1) externally_initialized global ptr @use_mutable
@vtable = internal addrspace(1) constant ptr @use_table

declare void @take(ptr) nocallback
declare void @elsewhere()

define internal void @use_argument() {
  store i32 0, ptr addrspace(3) @argument
  ret void
}

define internal void @use_asm() {
  store i32 0, ptr addrspace(3) @asm
  ret void
}

define internal void @use_boxed() {
  store i32 0, ptr addrspace(3) @boxed
  ret void
}

define internal void @use_copied() {
  store i32 0, ptr addrspace(3) @copied
  ret void
}

define internal void @use_exported() {
  store i32 0, ptr addrspace(3) @exported
  ret void
}

define internal void @use_integer() {
  store i32 0, ptr addrspace(3) @integer
  ret void
}

define internal void @use_listed() {
  store i32 0, ptr addrspace(3) @listed
  ret void
}

define internal void @use_late() {
  store i32 0, ptr addrspace(3) @late
  ret void
}

define internal void @use_mutable() {
  store i32 0, ptr addrspace(3) @mutable
  ret void
}

define internal void @use_named() {
  store i32 0, ptr addrspace(3) @named
  ret void
}

define internal void @use_returned() {
  store i32 0, ptr addrspace(3) @returned
  ret void
}

define internal void @use_stored() {
  store i32 0, ptr addrspace(3) @stored
  ret void
}

define internal void @use_table() {
  store i32 0, ptr addrspace(3) @table
  ret void
}

define internal void @use_vector() {
  store i32 0, ptr addrspace(3) @vector
  ret void
}

define internal void @use_weak() {
  store i32 0, ptr addrspace(3) @weak
  ret void
}

define internal void @use_kept() {
  store i32 0, ptr addrspace(3) @kept
  ret void
}

define weak void @replaceable(ptr %f) {
  ret void
}

define ptr @give() {
  ret ptr @use_returned
}

define void @publish(ptr %out) {
  store ptr @use_exported, ptr %out
  ret void
}

define internal ptr @escaped_giver() {
  ret ptr @use_late
}

define amdgpu_kernel void @leak(ptr %out) {
  %box = alloca [2 x ptr], addrspace(5)
  %source = alloca [2 x ptr], addrspace(5)
  %private = alloca [2 x ptr], addrspace(5)
  store ptr @use_stored, ptr %out
  store ptr @escaped_giver, ptr %out
  store ptr addrspace(1) @vtable, ptr %out
  store i64 ptrtoint (ptr @use_integer to i64), ptr %out
  %pair = insertelement <2 x ptr> poison, ptr @use_vector, i32 0
  store <2 x ptr> %pair, ptr %out
  %f = load ptr, ptr addrspace(1) @variable
  store ptr %f, ptr %out
  call void @take(ptr @use_argument)
  call void @replaceable(ptr @use_weak)
  call void asm "", "s"(ptr @use_asm)
  call void asm "s_add_u32 s4, s4, use_named@rel32@lo", ""()
  %flat = addrspacecast ptr addrspace(5) %box to ptr
  call void @take(ptr %flat)
  store ptr @use_boxed, ptr addrspace(5) %box
  store ptr @use_copied, ptr addrspace(5) %source
  call void @llvm.memcpy.p0.p5.i32(ptr %out, ptr addrspace(5) %source, i32 16, i1 false)
  store ptr @use_kept, ptr addrspace(5) %private
  ret void
}

;? reach unknown => argument asm boxed copied exported integer late listed mutable named returned stored table vector weak
;? path unknown late => unknown* use_late
define amdgpu_kernel void @unknown(ptr %in) {
  %f = load ptr, ptr %in
  call void %f()
  ret void
}

;? reach declaration => argument asm boxed copied exported integer late listed mutable named returned stored table vector weak
define amdgpu_kernel void @declaration() {
  call void @elsewhere()
  ret void
}
