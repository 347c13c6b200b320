// Puts the rewrite where LLVM would lower LDS: on a whole module, after all optimisation.

#include "pass.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace lds;

static cl::list<std::string> MoreFlags("lds-opt-flags", cl::desc("Options of lds-opt, as for `lds-opt rewrite`"));

static std::string flags() {
  const char *FromEnvironment = std::getenv("LDS_OPT_FLAGS");
  std::string All = std::string(FromEnvironment ? FromEnvironment : "") + " " + join(MoreFlags, " ");
  return StringRef(All).trim().str();
}

/// One of LLVM's own options, if this tool has it.
template <typename Option> static Option *option(StringRef Name) {
  return static_cast<Option *>(cl::getRegisteredOptions().lookup(Name));
}

namespace {

/// A pass that runs on AMDGPU modules only, and also at -O0.
struct Step : PassInfoMixin<Step> {
  std::function<void(Module &)> Action;

  explicit Step(std::function<void(Module &)> Action) : Action(std::move(Action)) {}
  static bool isRequired() { return true; }
  static StringRef name() { return PassName; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!M.getTargetTriple().isAMDGCN())
      return PreservedAnalyses::all();
    Action(M);
    return PreservedAnalyses::none();
  }
};

} // namespace

/// A linker goes on to generate code after an error, and must not meet a half-changed module.
static void discardCode(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.dropAllReferences();
    new UnreachableInst(M.getContext(), BasicBlock::Create(M.getContext(), "", &F));
    F.removeFnAttr("amdgpu-lds-size");
  }
}

static Step rewriteStep(StringRef Parameters = "") {
  return Step([Parameters = Parameters.str()](Module &M) {
    // Passes cannot see the target machine, but opt and lld make theirs from this option.
    const auto *Cpu = option<cl::opt<std::string>>("mcpu");
    if (!rewrite(M, flags(), Parameters, Cpu ? Cpu->getValue() : ""))
      discardCode(M);
  });
}

static bool parsePass(StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement> Inner) {
  if (!Inner.empty() || !PassBuilder::checkParametrizedPassName(Name, PassName))
    return false;
  StringRef Parameters = Name.split('<').second;
  Parameters.consume_back(">");
  Passes.addPass(rewriteStep(Parameters));
  return true;
}

/// The target adds its own lowering to the end of full LTO, ahead of any plugin's pass, unless an option is off
/// while the pipeline is built. Code generation reads that option too, so it is put back at once.
static void replaceLoweringInLto(PassBuilder &Builder) {
  auto *Enabled = option<cl::opt<bool, /*ExternalStorage=*/true>>("amdgpu-enable-lower-module-lds");
  if (!Enabled)
    return;
  bool WasEnabled = Enabled->getValue();
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback([Enabled](ModulePassManager &Passes, OptimizationLevel) {
    Enabled->setValue(false);
    Passes.addPass(Step(removeReminder));
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [Enabled, WasEnabled](ModulePassManager &Passes, OptimizationLevel) {
        Enabled->setValue(WasEnabled);
        Passes.addPass(rewriteStep());
      });
}

static void refuseThinLto(Module &M) {
  M.getContext().diagnose(DiagnosticInfoGeneric("lds-opt: ThinLTO never has the whole module: use full LTO"));
}

static void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(parsePass);
  replaceLoweringInLto(Builder);
  // Nothing here tells a whole module from a translation unit that will be linked with others.
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase Phase) {
    if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
      Passes.addPass(Step(refuseThinLto));
    else
      Passes.addPass(Step([](Module &M) { leaveReminder(M, flags()); }));
  });
}

/// Clang and llc call this only when they generate code, so the module is whole. True skips code generation.
static bool beforeCodeGen(Module &M, TargetMachine &Machine, CodeGenFileType, raw_pwrite_stream &) {
  return Machine.getTargetTriple().isAMDGCN() && !rewrite(M, flags(), "", Machine.getTargetCPU());
}

extern "C" PassPluginLibraryInfo lds_opt_plugin_info() {
  return {LLVM_PLUGIN_API_VERSION, PassName, LDS_OPT_VERSION, registerCallbacks, beforeCodeGen};
}
