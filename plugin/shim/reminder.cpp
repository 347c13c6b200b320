// Clang does not hand `-fpass-plugin` on to the device link, where a unit compiled to bitcode must be rewritten.
// So that forgetting the linker's flag is not silent, such a unit carries a function that warns when it is compiled.

#include "pass.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

static constexpr char Reminder[] = "__lds_opt_pending";
static constexpr char NotedFlags[] = "lds-opt.flags";
static constexpr char Warning[] =
    ".warning \"lds-opt did not run, so LLVM placed the LDS: device code that is linked as bitcode needs full LTO "
    "and -Xoffload-linker --load-pass-plugin=liblds_opt_plugin.so\"";

static bool isUnplaced(const GlobalVariable &Variable) {
  return Variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS && !Variable.isAbsoluteSymbolRef();
}

void lds::leaveReminder(Module &M, StringRef Flags) {
  LLVMContext &Context = M.getContext();
  if (!Flags.empty())
    M.getOrInsertNamedMetadata(NotedFlags)->addOperand(MDNode::get(Context, MDString::get(Context, Flags)));
  if (none_of(M.globals(), isUnplaced) || M.getFunction(Reminder))
    return;
  FunctionType *Type = FunctionType::get(Type::getVoidTy(Context), false);
  Function *F = Function::Create(Type, GlobalValue::LinkOnceODRLinkage, Reminder, M);
  F->setVisibility(GlobalValue::HiddenVisibility);
  F->setComdat(M.getOrInsertComdat(Reminder));
  IRBuilder<> Builder(BasicBlock::Create(Context, "", F));
  Builder.CreateCall(InlineAsm::get(Type, Warning, "", /*hasSideEffects=*/true));
  Builder.CreateRetVoid();
  appendToCompilerUsed(M, F);
}

void lds::removeReminder(Module &M) {
  Function *F = M.getFunction(Reminder);
  if (!F)
    return;
  removeFromUsedLists(M, [F](Constant *Used) { return Used == F; });
  F->replaceAllUsesWith(PoisonValue::get(F->getType()));
  F->eraseFromParent();
}

SmallVector<std::string> lds::takeNotedFlags(Module &M) {
  SmallVector<std::string> Distinct;
  NamedMDNode *Notes = M.getNamedMetadata(NotedFlags);
  if (!Notes)
    return Distinct;
  for (const MDNode *Note : Notes->operands())
    for (const MDOperand &Operand : Note->operands())
      if (auto *Flags = dyn_cast_or_null<MDString>(Operand); Flags && !is_contained(Distinct, Flags->getString()))
        Distinct.emplace_back(Flags->getString());
  M.eraseNamedMetadata(Notes);
  return Distinct;
}
