; Loop depths, and how many other stores each store dominates.
target triple = "amdgcn-amd-amdhsa"


;? depths f => 0 1 2 1 0 0
;? dominated f => 4 3 0 1 0 0
define void @f(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br label %outer
outer:
  store i32 0, ptr %p
  br i1 %c, label %inner, label %latch
inner:
  store i32 0, ptr %p
  br i1 %c, label %inner, label %latch
latch:
  store i32 0, ptr %p
  br i1 %c, label %outer, label %end
dead:
  store i32 0, ptr %p
  br label %end
end:
  store i32 0, ptr %p
  ret void
}
