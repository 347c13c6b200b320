//! Intrinsics whose operands differ between releases.

use crate::raw::{Builder, Mod, Opcode, OwnedBuilder, Ty, Val, attribute_kind};
use lds_model::types::space;
use std::ffi::CString;

const BUFFER: &str = "llvm.amdgcn.make.buffer.rsrc";
/// Its operands are the base, the stride, the size and the flags.
const SIZE: usize = 2;
const RESOURCE_SPACE: u32 = 8;
/// The intrinsics that had their alignment as an operand, each with the pointer that it followed.
const MASKED: [(&str, usize); 4] = [
    ("llvm.masked.load.", 0),
    ("llvm.masked.gather.", 0),
    ("llvm.masked.store.", 1),
    ("llvm.masked.scatter.", 1),
];

/// How a buffer's descriptor is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffers {
    /// By the intrinsic, with a size of 32 bits.
    Narrow,
    /// By the intrinsic, with a size of 64 bits.
    Wide,
    /// By arithmetic, for a reader that may have either form of the intrinsic.
    Spelled,
}

/// Gives descriptors the size of 64 bits that LLVM 22 wants, and says whether any had 32.
pub fn widen_buffers(module: Mod) -> bool {
    let (narrow, wide) = (module.context().int(32), module.context().int(64));
    let is_narrow =
        |function: &Val| function.parameter_count() == 4 && function.parameter(SIZE as u32).ty() == narrow;
    let functions: Vec<_> = declared(module, BUFFER).into_iter().filter(is_narrow).collect();
    for &function in functions.iter().filter(|function| is_buffer_maker(**function)) {
        replace_calls(module, function, |builder, call, mut operands| {
            operands[SIZE] = builder.cast(Opcode::LLVMZExt, operands[SIZE], wide);
            make_buffer(module, builder, call.ty(), &operands)
        });
    }
    !functions.is_empty()
}

/// Gives calls the operands of LLVM 21 and before, and returns the intrinsics that they now call.
pub fn make_old(module: Mod, buffers: Buffers) -> Vec<Val> {
    let context = module.context();
    for function in declared(module, "llvm.lifetime.") {
        let name = function.name();
        replace_calls(module, function, |builder, call, operands| {
            // The size -1 stands for the whole object.
            call_of(module, builder, &name, call.ty(), &[context.int(64).constant(-1), operands[0]])
        });
    }
    for (stem, pointer) in MASKED {
        for function in declared(module, stem) {
            let name = function.name();
            replace_calls(module, function, |builder, call, mut operands| {
                let align = call.attribute(pointer as u32 + 1, attribute_kind("align"));
                operands
                    .insert(pointer + 1, context.int(32).constant(align.map_or(1, |it| it.number() as i64)));
                call_of(module, builder, &name, call.ty(), &operands)
            });
        }
    }
    for function in declared(module, BUFFER).into_iter().filter(|_| buffers != Buffers::Wide) {
        replace_calls(module, function, |builder, call, mut operands| {
            operands[SIZE] = builder.cast(Opcode::LLVMTrunc, operands[SIZE], context.int(32));
            let ty = context.pointer(RESOURCE_SPACE);
            let descriptor = match buffers {
                Buffers::Narrow => make_buffer(module, builder, ty, &operands),
                _ => builder.cast(Opcode::LLVMIntToPtr, descriptor_bits(builder, &operands), ty),
            };
            builder.cast(Opcode::LLVMAddrSpaceCast, descriptor, call.ty())
        });
    }
    let stems = MASKED.map(|(stem, _)| stem).into_iter().chain(["llvm.lifetime.", BUFFER]);
    stems.flat_map(|stem| declared(module, stem)).collect()
}

/// The module is not verified yet, so the declaration may be anything.
fn is_buffer_maker(function: Val) -> bool {
    let is_call =
        |user: Val| user.is(Opcode::LLVMCall) && user.callee() == function && user.argument_count() == 4;
    let is_sound = |call: Val| {
        call.ty().is_pointer()
            && call.operand(0).ty().is_pointer()
            && call.operand(SIZE as u32).ty().is_integer()
    };
    function.first_block().is_none() && function.users().all(|user| is_call(user) && is_sound(user))
}

fn make_buffer(module: Mod, builder: Builder, result: Ty, operands: &[Val]) -> Val {
    let name = format!("{BUFFER}.p{}.p{}", result.space(), operands[0].ty().space());
    call_of(module, builder, &name, result, operands)
}

/// The 48 bits of the base, then the stride, the size and the flags.
fn descriptor_bits(builder: Builder, operands: &[Val]) -> Val {
    let context = operands[0].ty().context();
    let (word, whole) = (context.int(32), context.int(128));
    let flat = builder.cast(Opcode::LLVMAddrSpaceCast, operands[0], context.pointer(space::FLAT));
    let address = builder.cast(Opcode::LLVMPtrToInt, flat, context.int(64));
    let high = builder.binary(Opcode::LLVMLShr, address, address.ty().constant(32));
    let high =
        builder.binary(Opcode::LLVMAnd, builder.cast(Opcode::LLVMTrunc, high, word), word.constant(0xFFFF));
    let stride =
        builder.binary(Opcode::LLVMShl, builder.cast(Opcode::LLVMZExt, operands[1], word), word.constant(16));
    let words = [
        builder.cast(Opcode::LLVMTrunc, address, word),
        builder.binary(Opcode::LLVMOr, high, stride),
        operands[SIZE],
        operands[3],
    ];
    let insert = |vector, (value, index)| builder.insert_element(vector, value, word.constant(index));
    builder.cast(Opcode::LLVMBitCast, words.into_iter().zip(0..).fold(word.vector(4).poison(), insert), whole)
}

fn declared(module: Mod, stem: &str) -> Vec<Val> {
    module
        .functions()
        .filter(|function| function.intrinsic_id() != 0 && function.name().starts_with(stem))
        .collect()
}

fn call_of(module: Mod, builder: Builder, name: &str, result: Ty, operands: &[Val]) -> Val {
    let name = CString::new(name).unwrap_or_default();
    let ty = result.function(&operands.iter().map(|operand| operand.ty()).collect::<Vec<_>>());
    let existing = module.function(&name).filter(|function| function.value_type() == ty);
    builder.call(existing.unwrap_or_else(|| module.add_function(&name, ty)), operands)
}

/// Replaces each call of `function` by what `make` builds from it and its operands. The name is free meanwhile.
fn replace_calls(module: Mod, function: Val, make: impl Fn(Builder, Val, Vec<Val>) -> Val) {
    let builder = OwnedBuilder::new(module.context());
    function.set_name(b"");
    for call in function.users().collect::<Vec<_>>() {
        builder.before(call);
        let new = make(*builder, call, call.operands().take(call.argument_count() as usize).collect());
        if new.is_call() {
            new.copy_metadata(call);
        }
        if call.ty().is_sized() {
            new.take_name(call);
            call.replace_uses(new);
        }
        call.erase();
    }
    function.delete();
}
