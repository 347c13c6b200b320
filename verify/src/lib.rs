//! Runs the kernels of two AMDGPU modules in an interpreter and compares them.
