//! A rule engine for LDS rewrites on AMDGPU LLVM IR.
