// Calls the engine, and turns its messages into LLVM's diagnostics.

#include "engine.h"
#include "pass.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;
using namespace lds;

namespace {

class Reporter {
  LLVMContext &Context;
  /// The rewrite may add and remove functions.
  std::vector<WeakVH> Functions;

  const Function *definition(const Message &Said) const {
    auto *F = Said.Function < Functions.size() ? dyn_cast_or_null<Function>(Functions[Said.Function]) : nullptr;
    return F && !F->isDeclaration() ? F : nullptr;
  }

  DiagnosticLocation location(const Message &Said, const Function &F) const {
    DISubprogram *Scope = F.getSubprogram();
    if (!Scope || !Said.Line)
      return DiagnosticLocation(Scope);
    DIFile *File = DIFile::get(Context, Said.File.str(), Said.Directory.str());
    DILocalScope *InFile = DILexicalBlockFile::get(Context, Scope, File, 0);
    return DiagnosticLocation(DebugLoc(DILocation::get(Context, Said.Line, Said.Column, InFile)));
  }

  template <typename Remark> void remark(const Message &Said) const {
    if (const Function *F = definition(Said))
      Context.diagnose(Remark(PassName, Said.Name.str(), location(Said, *F), &F->front()) << Said.Body.str());
  }

  void complain(const Message &Said, DiagnosticSeverity Severity) const {
    if (const Function *F = definition(Said))
      Context.diagnose(DiagnosticInfoUnsupported(*F, "lds-opt: " + Said.Body.str(), location(Said, *F), Severity));
    else
      complain(Said.Body.str(), Severity);
  }

public:
  explicit Reporter(Module &M) : Context(M.getContext()) {
    for (Function &F : M)
      Functions.emplace_back(&F);
  }

  bool wantsRemarks() const {
    return Context.getLLVMRemarkStreamer() || Context.getDiagHandlerPtr()->isAnyRemarkEnabled(PassName);
  }

  void complain(const Twine &Body, DiagnosticSeverity Severity) const {
    Context.diagnose(DiagnosticInfoGeneric("lds-opt: " + Body, Severity));
  }

  static void receive(void *Receiver, const Message *Said) {
    const auto &Self = *static_cast<const Reporter *>(Receiver);
    switch (Said->What) {
    case Kind::Error:
      return Self.complain(*Said, DS_Error);
    case Kind::Warning:
      return Self.complain(*Said, DS_Warning);
    case Kind::Passed:
      return Self.remark<OptimizationRemark>(*Said);
    case Kind::Missed:
      return Self.remark<OptimizationRemarkMissed>(*Said);
    case Kind::Analysis:
      return Self.remark<OptimizationRemarkAnalysis>(*Said);
    }
  }
};

} // namespace

bool lds::rewrite(Module &M, StringRef Flags, StringRef Parameters, StringRef Cpu) {
  removeReminder(M);
  Reporter Messages(M);
  // A link that has no options of its own takes those of its translation units.
  SmallVector<std::string> Noted = takeNotedFlags(M);
  if (Flags.empty() && Parameters.empty() && !Noted.empty()) {
    if (Noted.size() > 1) {
      Messages.complain("the translation units were compiled with different options (`" + join(Noted, "`, `") +
                            "`): give them the same ones, or set LDS_OPT_FLAGS for the link",
                        DS_Error);
      return false;
    }
    Flags = Noted.front();
  }
  Request Asked{wrap(&M), Flags, Parameters, Cpu, Messages.wantsRemarks(), &Messages, Reporter::receive};
  return lds_opt_rewrite(&Asked);
}
