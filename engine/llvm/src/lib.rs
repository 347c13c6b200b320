//! Reads AMDGPU LLVM IR into plain data, and applies a finished plan to it.
