target triple = "amdgcn-amd-amdhsa"

define void @nothing() {
  ret void
}
