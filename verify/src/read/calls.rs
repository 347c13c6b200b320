//! Translates calls: to functions, to intrinsics and to inline assembly.

use super::body::{Body, NONE};
use super::llvm::{LLVMOpcode, LLVMValueKind::*, Value};
use super::types::operator;
use super::{denied, math};
use crate::program::{Access, Callee, Class, Input, Op, Opaque, Part, space};
use crate::scalar::{Kind, Pure};
use crate::seed::hash;

/// Intrinsics that change no value and no memory, by the start of their names.
const WITHOUT_EFFECT: [&str; 17] = [
    "dbg.",
    "lifetime.",
    "sideeffect",
    "prefetch",
    "invariant.end",
    "var.annotation",
    "fake.use",
    "stackrestore",
    "experimental.noalias.scope.decl",
    "experimental.convergence.",
    "amdgcn.sched.",
    "amdgcn.iglp.opt",
    "amdgcn.s.nop",
    "amdgcn.s.setprio",
    "amdgcn.s.sendmsg",
    "amdgcn.s.dcache.",
    "amdgcn.buffer.wbinvl1",
];

/// OpenCL's `wait_group_events`, which is a barrier. It stays undefined if the library mangles it otherwise.
const WAIT_GROUP_EVENTS: &str = "_Z17wait_group_events";

/// An intrinsic's name without `llvm.` and without its type suffixes.
fn base_name(name: &str) -> Option<&str> {
    let mut name = name.strip_prefix("llvm.")?;
    let is_type = |word: &str| {
        let digits = word.trim_start_matches(['v', 'i', 'p', 'b', 'f']);
        digits.len() < word.len() && digits.starts_with(|c: char| c.is_ascii_digit()) && word != "i24"
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|&(_, last)| is_type(last)) {
        name = rest;
    }
    Some(name)
}

fn input(name: &str) -> Option<Input> {
    Some(match name {
        "workitem.id.x" => Input::ItemX,
        "workitem.id.y" => Input::ItemY,
        "workitem.id.z" => Input::ItemZ,
        "workgroup.id.x" => Input::GroupX,
        "workgroup.id.y" => Input::GroupY,
        "workgroup.id.z" => Input::GroupZ,
        "dispatch.ptr" => Input::Dispatch,
        "dispatch.id" => Input::DispatchId,
        "queue.ptr" => Input::Queue,
        "implicitarg.ptr" => Input::ImplicitArguments,
        "lds.kernel.id" => Input::KernelId,
        "kernarg.segment.ptr" => Input::Arguments,
        "wavefrontsize" => Input::WaveSize,
        "wave.id" => Input::WaveId,
        "groupstaticsize" => Input::StaticLdsSize,
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub fn call(&mut self, call: Value) -> Option<()> {
        let (callee, args) = (call.callee(), &call.operands()[..call.argument_count() as usize]);
        let callee = match callee.kind() {
            LLVMInlineAsmValueKind => return self.assembly(call, args),
            LLVMFunctionValueKind => match base_name(&callee.name()) {
                Some(name) => return self.intrinsic(call, name, args),
                None if callee.name().starts_with(WAIT_GROUP_EVENTS) && callee.blocks().is_empty() => {
                    return self.fenced_barrier();
                }
                None => Callee::Direct(self.surroundings.function_ids[&callee]),
            },
            _ => Callee::Indirect(self.single(callee)?),
        };
        let (args, result) = (self.flatten(args)?.into(), self.result(call)?);
        self.emit(Op::Call {
            callee,
            args,
            to: result.start,
            results: result.len() as u32,
            denied: denied(call),
        })
    }

    fn intrinsic(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        match name {
            _ if WITHOUT_EFFECT.iter().any(|start| name.starts_with(start)) => {
                self.result(call)?.is_empty().then_some(())
            }
            // The variables in its bundles count as used by the function.
            "donothing" => self.flatten(&call.operands()).map(drop).or(Some(())),
            "trap" | "debugtrap" | "ubsantrap" => self.emit(Op::Trap),
            "is.constant" | "invariant.start" | "stacksave" => self.copy(call, &[NONE]),
            "memcpy" | "memcpy.inline" | "memmove" => {
                let (to, from) = (self.argument_access(call, 0)?, self.argument_access(call, 1)?);
                let length = self.single(args[2])?;
                self.emit(Op::Copy { to, from, length })
            }
            "memset" | "memset.inline" => {
                let (to, byte, length) =
                    (self.argument_access(call, 0)?, self.single(args[1])?, self.single(args[2])?);
                self.emit(Op::Fill { to, byte, length })
            }
            "read_register" => {
                let register = args[0].fields().first()?.string()?;
                let shift =
                    [("exec", 0), ("exec_lo", 0), ("exec_hi", 32)].iter().find(|(n, _)| *n == register)?.1;
                let all = self.number(1);
                self.ballot(call, all, shift)
            }
            "assume" => {
                let condition = self.single(args[0])?;
                self.emit(Op::Assume(condition))
            }
            _ => name
                .strip_prefix("amdgcn.")
                .and_then(|short| self.target(call, short, args))
                .or_else(|| self.arithmetic(call, name, args))
                .or_else(|| self.opaque(call, args)),
        }
    }

    fn argument_access(&mut self, call: Value, index: u32) -> Option<Access> {
        self.access(call.operand(index), call.parameter_align(index).unwrap_or(1) as u32)
    }

    fn arithmetic(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        if args.first()?.ty().is_wide_integer() {
            return self.wide_intrinsic(call, name, args);
        }
        let first = self.layout.part(args[0].ty())?;
        if let Some(name) = name.strip_prefix("vector.reduce.") {
            let pure = Pure::new(math::reduction(name, first)?, first.bits, first.bits);
            let result =
                self.flatten(args)?.into_iter().reduce(|sum, next| self.compute(pure, &[sum, next]))?;
            return self.copy(call, &[result]);
        }
        if let Some(kinds) = pair(name, first) {
            let (registers, parts) = (self.result(call)?, self.layout.parts(call.ty())?);
            let middle = registers.start + registers.len() as u32 / 2;
            self.each_into(registers.start..middle, Pure::new(kinds.0, first.bits, first.bits), args);
            return self.each_into(
                middle..registers.end,
                Pure::new(kinds.1, first.bits, parts.last()?.bits),
                args,
            );
        }
        let (kind, arity) = math::intrinsic(name, first)?;
        self.each(call, Pure::new(kind, first.bits, self.layout.part(call.ty())?.bits), args.get(..arity)?)
    }

    /// An `llvm.amdgcn` intrinsic that is more than arithmetic.
    fn target(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        if let Some(input) = input(name) {
            let to = self.result(call)?.start;
            return self.emit(Op::Input { input, to });
        }
        // The last words of these names can look like type suffixes.
        let full = call.callee().name();
        let after = |start: &str| full.strip_prefix("llvm.amdgcn.")?.strip_prefix(start);
        if let Some(rest) = after("mfma.") {
            return self.mfma(call, rest, args);
        } else if let Some(rest) = after("wmma.") {
            return self.wmma(call, rest, args);
        } else if let Some(bits) = after("global.load.async.to.lds.b") {
            return self.async_to_lds(bits, args);
        }
        match name {
            _ if name.contains(".buffer.") && name != "make.buffer.rsrc" => self.buffer(call, name, args),
            _ if name.starts_with("s.") => self.synchronise(&name[2..], args),
            _ if name.starts_with("ds.") && name.contains(".tr") => {
                self.transposing_read(call, &name[3..], args[0])
            }
            "make.buffer.rsrc" => self.make_resource(call, args),
            "load.to.lds" if args[0].ty().space() == Some(space::FAT) => self.fat_to_lds(args),
            "wave.barrier" => self.emit(Op::WaveBarrier),
            "addrspacecast.nonnull" => {
                let (from, to) = (self.layout.part(args[0].ty())?, self.layout.part(call.ty())?);
                self.each(call, operator(LLVMOpcode::LLVMAddrSpaceCast, from, to)?, args)
            }
            "ballot" | "icmp" | "fcmp" => {
                let condition = self.condition(name, args)?;
                self.ballot(call, condition, 0)
            }
            "global.load.lds" | "load.to.lds" => self.global_to_lds(args),
            _ => self.lanes(call, name, args),
        }
    }

    /// An intrinsic that only computes, but is not known.
    fn opaque(&mut self, call: Value, args: &[Value]) -> Option<()> {
        let (callee, results) = (call.callee(), self.layout.parts(call.ty())?);
        let mut types = args.iter().map(|arg| arg.ty()).chain([call.ty()]);
        let is_numeric = |ty| {
            self.layout
                .parts(ty)
                .is_some_and(|parts| parts.iter().all(|p| !matches!(p.class, Class::Pointer(_))))
        };
        (callee.is_pure() && !args.is_empty() && !results.is_empty() && types.all(is_numeric))
            .then_some(())?;
        let opaque = Opaque {
            name_hash: hash(&callee.name()),
            reads_other_lanes: callee.is_convergent(),
            to: self.result(call)?.start,
            results: results.into(),
            args: self.flatten(args)?.into(),
        };
        self.emit(Op::Opaque(Box::new(opaque)))
    }
}

/// The operations of an intrinsic that returns two values.
fn pair(name: &str, first: Part) -> Option<(Kind, Kind)> {
    if name == "frexp" {
        return Some((
            math::intrinsic("amdgcn.frexp.mant", first)?.0,
            math::intrinsic("amdgcn.frexp.exp", first)?.0,
        ));
    }
    let (kind, overflows) = math::with_overflow(name.strip_suffix(".with.overflow")?)?;
    Some((kind, Kind::Other(overflows)))
}
