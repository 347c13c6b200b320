//! lds-opt as an LLVM pass plugin.
