//! Small questions about the IR that several analyses ask.

use lds_model::ir::{ConstantKind, Detail, Global, Linkage, Module, Op, Operation, Value};
use lds_model::types::space;
use lds_model::{BlockId, FunctionId, InstId, TypeId};

/// Whether `global` is a variable in LDS.
pub(crate) fn is_lds(global: &Global) -> bool {
    global.space == space::LDS && !global.is_alias
}

/// Whether `global` is a list that only keeps its items from being deleted.
pub(crate) fn is_used_list(global: &Global) -> bool {
    matches!(global.name.as_str(), "llvm.used" | "llvm.compiler.used")
}

/// Whether other modules may rely on this module's definition.
pub(crate) fn is_exported(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Exported | Linkage::Replaceable)
}

/// The operands of a constant.
pub(crate) fn parts(kind: &ConstantKind) -> &[Value] {
    match kind {
        ConstantKind::Aggregate(parts) | ConstantKind::Other(parts) => parts,
        ConstantKind::Expression(operation) => &operation.operands,
        _ => &[],
    }
}

/// What `value` is, if it is a constant.
pub(crate) fn constant(module: &Module, value: Value) -> Option<&ConstantKind> {
    match value {
        Value::Constant(constant) => Some(&module.constants[constant].kind),
        _ => None,
    }
}

/// The address space of a pointer.
pub(crate) fn space_of(module: &Module, value: Value) -> Option<u32> {
    module.types.space(module.type_of(value)?)
}

/// The arguments of a call.
pub(crate) fn arguments(call: &Operation) -> &[Value] {
    match call.detail {
        Detail::Call { arguments, .. } => &call.operands[..arguments as usize],
        _ => &[],
    }
}

/// Whether an operation gives its operand's address another type.
pub(crate) fn is_cast(op: Op) -> bool {
    matches!(op, Op::AddrSpaceCast | Op::BitCast)
}

/// The last instruction of a block.
pub(crate) fn terminator(module: &Module, block: BlockId) -> InstId {
    InstId(module.blocks[block].insts.end - 1)
}

/// The blocks that `block` can branch to.
pub(crate) fn successors(module: &Module, block: BlockId) -> impl Iterator<Item = BlockId> {
    module.insts[terminator(module, block)].operation.operands.iter().filter_map(|operand| match operand {
        Value::Block(block) => Some(*block),
        _ => None,
    })
}

/// The type of what `function` returns, if it has a body that returns a value.
pub(crate) fn result_type(module: &Module, function: FunctionId) -> Option<TypeId> {
    let ends =
        module.functions[function].blocks.clone().rev().map(|block| terminator(module, BlockId(block)));
    let ret = ends.map(|end| &module.insts[end].operation).find(|end| end.op == Op::Ret)?;
    module.type_of(*ret.operands.first()?)
}

/// The width of a pointer, or of an integer of at most 64 bits.
pub(crate) fn width(module: &Module, value: Value) -> Option<u32> {
    let ty = module.type_of(value)?;
    let pointer = || module.types.space(ty).map(|_| 8 * module.types[ty].store_size as u32);
    module.types.bits(ty).or_else(pointer).filter(|&bits| bits <= 64)
}
