// The engine's entry point. `src/ffi.rs` has the same types in Rust.
#pragma once

#include "llvm-c/Types.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace lds {

struct Text {
  const char *Data;
  size_t Size;

  Text(llvm::StringRef Text) : Data(Text.data()), Size(Text.size()) {}
  llvm::StringRef str() const { return {Data, Size}; }
};

enum class Kind : uint32_t { Error, Warning, Passed, Missed, Analysis };

struct Message {
  Kind What;
  /// A remark's name in optimisation records.
  Text Name;
  Text Body;
  /// A place in the module's list of functions as it was before the run, or past its end.
  size_t Function;
  Text File, Directory;
  /// 0 if the message has no place of its own.
  uint32_t Line, Column;
};

struct Request {
  LLVMModuleRef Module;
  /// Options as a shell would take them, and as `lds-opt<...>` has them.
  Text Flags, Parameters;
  /// The compiler's processor, if it has one.
  Text Cpu;
  bool WantsRemarks;
  void *Receiver;
  void (*Receive)(void *Receiver, const Message *);
};

/// Rewrites the module. After `false`, an error was received and the module may be half changed.
extern "C" bool lds_opt_rewrite(const Request *);

} // namespace lds
