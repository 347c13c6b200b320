//! The calls into LLVM's C interface.
//!
//! Every handle comes from the one module that `Program::from_module` borrows, and none outlives that
//! call. A method that suits one kind of value only is called after that kind was checked.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::iter::successors;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::*;
pub use inkwell::llvm_sys::{
    LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMOpcode, LLVMTypeKind, LLVMValueKind,
};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMGEPFlagNUW};
use inkwell::module::Module;
use inkwell::targets::TargetData;

use crate::program::Source;

const AMDGCN_LAYOUT: &str = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
    p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-\
    v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";
const AMDGPU_KERNEL: u32 = 91;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(LLVMValueRef);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(LLVMTypeRef);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(LLVMBasicBlockRef);

/// Defines methods that pass the handle, and any arguments, to one function.
macro_rules! getters {
    ($($name:ident($($arg:ident),*) -> $result:ty = $function:ident $(=> $wrap:expr)?;)*) => {$(
        pub fn $name(self $(, $arg: u32)*) -> $result {
            $(($wrap))?(unsafe { $function(self.0 $(, $arg)*) })
        }
    )*};
}

fn is_true(flag: LLVMBool) -> bool {
    flag != 0
}

fn present_node(node: LLVMMetadataRef) -> Option<LLVMMetadataRef> {
    (!node.is_null()).then_some(node)
}

fn present(value: LLVMValueRef) -> Option<Value> {
    (!value.is_null()).then_some(Value(value))
}

/// Reads a string that `get` returns along with its length.
fn text<N: Default + TryInto<usize>>(get: impl FnOnce(&mut N) -> *const c_char) -> String {
    let mut length = N::default();
    let start = get(&mut length);
    match length.try_into() {
        Ok(length) if !start.is_null() => {
            String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
        }
        _ => String::new(),
    }
}

fn list(first: LLVMValueRef, next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> Vec<Value> {
    successors(present(first), |value| present(unsafe { next(value.0) })).collect()
}

pub fn functions(module: &Module) -> Vec<Value> {
    list(unsafe { LLVMGetFirstFunction(module.as_mut_ptr()) }, LLVMGetNextFunction)
}

pub fn variables(module: &Module) -> Vec<Value> {
    list(unsafe { LLVMGetFirstGlobal(module.as_mut_ptr()) }, LLVMGetNextGlobal)
}

/// The value of a module flag that is an integer.
pub fn flag(module: &Module, key: &str) -> Option<u64> {
    let flag = unsafe { LLVMGetModuleFlag(module.as_mut_ptr(), key.as_ptr().cast(), key.len()) };
    let context = unsafe { LLVMGetModuleContext(module.as_mut_ptr()) };
    let flag = (!flag.is_null()).then(|| unsafe { LLVMMetadataAsValue(context, flag) })?;
    present(unsafe { LLVMIsAValueAsMetadata(flag) })?;
    Some(Value(flag).fields().first()?.number()? as u64)
}

impl Value {
    getters! {
        kind() -> LLVMValueKind = LLVMGetValueKind;
        ty() -> Type = LLVMTypeOf => Type;
        is_constant() -> bool = LLVMIsConstant => is_true;
        is_undefined() -> bool = LLVMIsUndef => is_true;
        is_zero() -> bool = LLVMIsNull => is_true;
        operand(index) -> Value = LLVMGetOperand => Value;
        element(index) -> Option<Value> = LLVMGetAggregateElement => present;
        alignment() -> u32 = LLVMGetAlignment;
        value_type() -> Type = LLVMGlobalGetValueType => Type;
        initializer() -> Option<Value> = LLVMGetInitializer => present;
        aliasee() -> Value = LLVMAliasGetAliasee => Value;
        allocated_type() -> Type = LLVMGetAllocatedType => Type;
        indexed_type() -> Type = LLVMGetGEPSourceElementType => Type;
        is_volatile() -> bool = LLVMGetVolatile => is_true;
        has_nsw() -> bool = LLVMGetNSW => is_true;
        has_nuw() -> bool = LLVMGetNUW => is_true;
        is_externally_initialized() -> bool = LLVMIsExternallyInitialized => is_true;
        is_exact() -> bool = LLVMGetExact => is_true;
        is_disjoint() -> bool = LLVMGetIsDisjoint => is_true;
        has_nneg() -> bool = LLVMGetNNeg => is_true;
        has_same_sign() -> bool = LLVMGetICmpSameSign => is_true;
        has_pointer_nuw() -> bool = LLVMGEPGetNoWrapFlags => |flags| flags & LLVMGEPFlagNUW != 0;
        int_predicate() -> LLVMIntPredicate = LLVMGetICmpPredicate;
        float_predicate() -> u8 = LLVMGetFCmpPredicate => |predicate| predicate as u8;
        update() -> LLVMAtomicRMWBinOp = LLVMGetAtomicRMWBinOp;
        callee() -> Value = LLVMGetCalledValue => Value;
        argument_count() -> u32 = LLVMGetNumArgOperands;
        shuffle_index(index) -> i32 = LLVMGetMaskValue;
        case_value(successor) -> Value = LLVMGetSwitchCaseValue => Value;
    }

    pub fn name(self) -> String {
        text(|length| unsafe { LLVMGetValueName2(self.0, length) })
    }

    /// The opcode of an instruction or a constant expression.
    pub fn opcode(self) -> Option<LLVMOpcode> {
        match self.kind() {
            LLVMValueKind::LLVMInstructionValueKind => Some(unsafe { LLVMGetInstructionOpcode(self.0) }),
            LLVMValueKind::LLVMConstantExprValueKind => Some(unsafe { LLVMGetConstOpcode(self.0) }),
            _ => None,
        }
    }

    pub fn operands(self) -> Vec<Value> {
        (0..unsafe { LLVMGetNumOperands(self.0) } as u32).map(|index| self.operand(index)).collect()
    }

    /// The bits of a scalar integer or floating-point constant of up to 128 bits.
    pub fn number(self) -> Option<u128> {
        match (self.kind(), self.ty().kind()) {
            (LLVMValueKind::LLVMConstantIntValueKind, LLVMTypeKind::LLVMIntegerTypeKind) => {
                if self.ty().width() <= 64 {
                    return Some(unsafe { LLVMConstIntGetZExtValue(self.0) }.into());
                }
                // The C interface hands out wider integers only as text.
                let printed = unsafe { LLVMPrintValueToString(self.0) };
                let text = unsafe { CStr::from_ptr(printed) }.to_string_lossy().into_owned();
                unsafe { LLVMDisposeMessage(printed) };
                Some(text.rsplit(' ').next()?.parse::<i128>().ok()? as u128)
            }
            (LLVMValueKind::LLVMConstantFPValueKind, _) => {
                let bits = self.ty().format()?.bits().into();
                Value(unsafe { LLVMConstBitCast(self.0, LLVMIntTypeInContext(self.context(), bits)) })
                    .number()
            }
            _ => None,
        }
    }

    fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetTypeContext(self.ty().0) }
    }

    /// A number that no other value of the module has.
    pub fn identity(self) -> usize {
        self.0.addr()
    }

    /// The ordering of a memory instruction or a fence; for `cmpxchg`, on success.
    pub fn ordering(self) -> LLVMAtomicOrdering {
        let is_exchange = self.opcode() == Some(LLVMOpcode::LLVMAtomicCmpXchg);
        unsafe { if is_exchange { LLVMGetCmpXchgSuccessOrdering(self.0) } else { LLVMGetOrdering(self.0) } }
    }

    /// Whether an atomic instruction has this `syncscope`.
    pub fn has_scope(self, name: &str) -> bool {
        unsafe {
            LLVMGetAtomicSyncScopeID(self.0)
                == LLVMGetSyncScopeID(self.context(), name.as_ptr().cast(), name.len())
        }
    }

    /// An instruction's metadata of this kind.
    pub fn attachment(self, kind: &str) -> Option<Value> {
        present(unsafe { LLVMGetMetadata(self.0, self.metadata_kind(kind)) })
    }

    fn metadata_kind(self, name: &str) -> u32 {
        unsafe { LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32) }
    }

    pub fn is_kernel(self) -> bool {
        unsafe { LLVMGetFunctionCallConv(self.0) == AMDGPU_KERNEL && LLVMIsDeclaration(self.0) == 0 }
    }

    pub fn users(self) -> impl Iterator<Item = Value> {
        let first = unsafe { LLVMGetFirstUse(self.0) };
        let next = |&at: &LLVMUseRef| Some(unsafe { LLVMGetNextUse(at) }).filter(|next| !next.is_null());
        successors((!first.is_null()).then_some(first), next).map(|at| Value(unsafe { LLVMGetUser(at) }))
    }

    /// Whether a function has a use other than being called.
    pub fn is_address_taken(self) -> bool {
        self.users().any(|user| user.opcode() != Some(LLVMOpcode::LLVMCall) || user.callee() != self)
    }

    /// Whether a symbol's linkage lets an optimiser drop it.
    pub fn is_discardable(self) -> bool {
        use inkwell::llvm_sys::LLVMLinkage::*;
        let linkage = unsafe { LLVMGetLinkage(self.0) };
        matches!(
            linkage,
            LLVMInternalLinkage | LLVMPrivateLinkage | LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage
        )
    }

    pub fn parameters(self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam)
    }

    pub fn blocks(self) -> Vec<Block> {
        let present = |block: LLVMBasicBlockRef| (!block.is_null()).then_some(Block(block));
        let first = present(unsafe { LLVMGetFirstBasicBlock(self.0) });
        successors(first, |block| present(unsafe { LLVMGetNextBasicBlock(block.0) })).collect()
    }

    pub fn incoming(self, from: Block) -> Option<Value> {
        let index = (0..unsafe { LLVMCountIncoming(self.0) })
            .find(|&index| unsafe { LLVMGetIncomingBlock(self.0, index) } == from.0)?;
        Some(Value(unsafe { LLVMGetIncomingValue(self.0, index) }))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }
            .to_vec()
    }

    /// A string attribute of a function or a call.
    pub fn attribute(self, key: &str) -> Option<String> {
        let is_function = self.kind() == LLVMValueKind::LLVMFunctionValueKind;
        let get = if is_function { LLVMGetStringAttributeAtIndex } else { LLVMGetCallSiteStringAttribute };
        let found = unsafe { get(self.0, LLVMAttributeFunctionIndex, key.as_ptr().cast(), key.len() as u32) };
        (!found.is_null()).then(|| text(|length| unsafe { LLVMGetStringAttributeValue(found, length) }))
    }

    /// Whether a function is `memory(none)`.
    pub fn is_pure(self) -> bool {
        let effects = self.enum_attribute(LLVMAttributeFunctionIndex, "memory");
        effects.is_some_and(|effects| unsafe { LLVMGetEnumAttributeValue(effects) } == 0)
    }

    pub fn is_convergent(self) -> bool {
        self.enum_attribute(LLVMAttributeFunctionIndex, "convergent").is_some()
    }

    fn parameter_attribute(self, index: u32, name: &str) -> Option<LLVMAttributeRef> {
        self.enum_attribute(index + 1, name)
    }

    fn enum_attribute(self, position: u32, name: &str) -> Option<LLVMAttributeRef> {
        let is_function = self.kind() == LLVMValueKind::LLVMFunctionValueKind;
        let get = if is_function { LLVMGetEnumAttributeAtIndex } else { LLVMGetCallSiteEnumAttribute };
        let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
        Some(unsafe { get(self.0, position, kind) }).filter(|found| !found.is_null())
    }

    pub fn parameter_align(self, index: u32) -> Option<u64> {
        Some(unsafe { LLVMGetEnumAttributeValue(self.parameter_attribute(index, "align")?) })
    }

    /// The type in a parameter's `byref` or `byval` attribute.
    pub fn parameter_pointee(self, index: u32, attribute: &str) -> Option<Type> {
        Some(Type(unsafe { LLVMGetTypeAttributeValue(self.parameter_attribute(index, attribute)?) }))
    }

    /// The integers in a global's or a function's metadata of this kind.
    pub fn metadata(self, kind: &str) -> Vec<u64> {
        let mut count = 0;
        let node = unsafe {
            let kind = self.metadata_kind(kind);
            let entries = LLVMGlobalCopyAllMetadata(self.0, &mut count);
            let node = (0..count as u32)
                .find(|&index| LLVMValueMetadataEntriesGetKind(entries, index) == kind)
                .map(|index| {
                    LLVMMetadataAsValue(self.context(), LLVMValueMetadataEntriesGetMetadata(entries, index))
                });
            LLVMDisposeValueMetadataEntries(entries);
            node
        };
        let fields = node.map_or(Vec::new(), |node| Value(node).fields());
        fields.into_iter().filter_map(|field| Some(field.number()? as u64)).collect()
    }

    /// The operands of a metadata node. Anything else has none.
    pub fn fields(self) -> Vec<Value> {
        if unsafe { LLVMIsAMDNode(self.0) }.is_null() {
            return Vec::new();
        }
        let mut fields = vec![std::ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(self.0) } as usize];
        unsafe { LLVMGetMDNodeOperands(self.0, fields.as_mut_ptr()) };
        fields.into_iter().filter_map(present).collect()
    }

    /// The text of a metadata string.
    pub fn string(self) -> Option<String> {
        present(unsafe { LLVMIsAMDString(self.0) })?;
        Some(text(|length| unsafe { LLVMGetMDString(self.0, length) }))
    }

    /// The text and the constraints of inline assembly.
    pub fn assembly(self) -> (String, String) {
        (
            text(|length| unsafe { LLVMGetInlineAsmAsmString(self.0, length) }),
            text(|length| unsafe { LLVMGetInlineAsmConstraintString(self.0, length) }),
        )
    }

    pub fn source(self) -> Option<Source> {
        let line = unsafe { LLVMGetDebugLocLine(self.0) };
        (line != 0).then(|| Source {
            directory: text(|length| unsafe { LLVMGetDebugLocDirectory(self.0, length) }),
            file: text(|length| unsafe { LLVMGetDebugLocFilename(self.0, length) }),
            line,
            column: unsafe { LLVMGetDebugLocColumn(self.0) },
        })
    }

    /// The innermost call that an instruction was inlined at in the file of the outermost, unless it is in that file.
    pub fn inlined_call(self) -> Option<Source> {
        let caller =
            |&location: &LLVMMetadataRef| present_node(unsafe { LLVMDILocationGetInlinedAt(location) });
        let file = |location| unsafe { LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) };
        let chain = successors(present_node(unsafe { LLVMInstructionGetDebugLoc(self.0) }), caller);
        let own = present_node(file(chain.clone().last()?))?;
        let (_, call) =
            chain.enumerate().find(|&(_, location)| file(location) == own).filter(|&(depth, _)| depth > 0)?;
        let line = unsafe { LLVMDILocationGetLine(call) };
        (line != 0).then(|| Source {
            directory: text(|length| unsafe { LLVMDIFileGetDirectory(own, length) }),
            file: text(|length| unsafe { LLVMDIFileGetFilename(own, length) }),
            line,
            column: unsafe { LLVMDILocationGetColumn(call) },
        })
    }
}

impl Block {
    pub fn instructions(self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction)
    }

    pub fn successors(self) -> Vec<Block> {
        let Some(Value(last)) = present(unsafe { LLVMGetBasicBlockTerminator(self.0) }) else {
            return Vec::new();
        };
        (0..unsafe { LLVMGetNumSuccessors(last) })
            .map(|at| Block(unsafe { LLVMGetSuccessor(last, at) }))
            .collect()
    }
}

impl Type {
    getters! {
        kind() -> LLVMTypeKind = LLVMGetTypeKind;
        is_sized() -> bool = LLVMTypeIsSized => is_true;
        width() -> u32 = LLVMGetIntTypeWidth;
        element() -> Type = LLVMGetElementType => Type;
        array_length() -> u64 = LLVMGetArrayLength2;
        vector_length() -> u32 = LLVMGetVectorSize;
        field_count() -> u32 = LLVMCountStructElementTypes;
        field(index) -> Type = LLVMStructGetTypeAtIndex => Type;
    }

    /// The address space of a pointer, or of a vector's pointers.
    pub fn space(self) -> Option<u32> {
        let scalar = self.scalar();
        (scalar.kind() == LLVMTypeKind::LLVMPointerTypeKind)
            .then(|| unsafe { LLVMGetPointerAddressSpace(scalar.0) })
    }
}

/// A module's data layout. Sizes and alignments of unsized types are 0 and 1.
pub struct Layout(TargetData);

impl Layout {
    pub fn of(module: &Module) -> Layout {
        let layout = module.get_data_layout();
        let given = layout.as_str().to_string_lossy();
        Layout(TargetData::create(if given.is_empty() { AMDGCN_LAYOUT } else { &given }))
    }

    pub fn size(&self, ty: Type) -> u64 {
        if ty.is_sized() { unsafe { LLVMABISizeOfType(self.0.as_mut_ptr(), ty.0) } } else { 0 }
    }

    pub fn align(&self, ty: Type) -> u64 {
        if ty.is_sized() { unsafe { LLVMABIAlignmentOfType(self.0.as_mut_ptr(), ty.0) }.into() } else { 1 }
    }

    /// The alignment that LLVM assumes for a variable.
    pub fn variable_align(&self, variable: Value) -> u64 {
        let ty = variable.value_type();
        match variable.alignment() {
            0 if ty.is_sized() && variable.initializer().is_some() => {
                unsafe { LLVMPreferredAlignmentOfGlobal(self.0.as_mut_ptr(), variable.0) }.into()
            }
            0 => self.align(ty),
            stated => stated.into(),
        }
    }

    pub fn field_offset(&self, ty: Type, index: u32) -> u64 {
        unsafe { LLVMOffsetOfElement(self.0.as_mut_ptr(), ty.0, index) }
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        8 * unsafe { LLVMPointerSizeForAS(self.0.as_mut_ptr(), space) }
    }
}
