// What the plugin does to a module. `plugin.cpp` decides when.
#pragma once

#include "llvm/IR/Module.h"

namespace lds {

inline constexpr char PassName[] = "lds-opt";

/// Rewrites a whole AMDGPU module, or reports an error and returns false.
bool rewrite(llvm::Module &M, llvm::StringRef Flags, llvm::StringRef Parameters, llvm::StringRef Cpu);

/// Notes in a translation unit that it awaits the rewrite, with these flags.
/// Code generation gives a warning if it finds the note still there.
void leaveReminder(llvm::Module &M, llvm::StringRef Flags);

/// Removes what would give that warning.
void removeReminder(llvm::Module &M);

/// Removes the flags that the module's translation units noted, and returns the distinct ones.
llvm::SmallVector<std::string> takeNotedFlags(llvm::Module &M);

} // namespace lds
