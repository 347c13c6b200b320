//! Translates calls: to functions, to intrinsics and to inline assembly.

use super::body::{Body, NONE};
use super::llvm::{LLVMIntPredicate::*, LLVMOpcode, LLVMValueKind::*, Value};
use super::types::operator;
use super::{denied, math};
use crate::float::FloatOp;
use crate::program::{Access, Callee, Input, LaneOp, Op, Operand, Part, space};
use crate::scalar::{Kind, Pure};

/// Intrinsics that change no value and no memory, by the start of their names.
const WITHOUT_EFFECT: [&str; 20] = [
    "assume",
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
    "amdgcn.s.waitcnt",
    "amdgcn.s.wait.",
    "amdgcn.s.nop",
    "amdgcn.s.setprio",
    "amdgcn.s.sendmsg",
    "amdgcn.s.dcache.",
    "amdgcn.buffer.wbinvl1",
];

/// OpenCL's `wait_group_events`, which is a barrier. It stays undefined if the library mangles it otherwise.
const WAIT_GROUP_EVENTS: &str = "_Z17wait_group_events";

/// The number that `s_barrier_signal` and `s_barrier_wait` give the whole group's barrier is -1.
fn is_group_barrier(id: Value) -> bool {
    matches!(id.number(), Some(0xffff | 0xffff_ffff))
}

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
                    return self.emit(Op::Barrier);
                }
                None => Callee::Direct(self.function_ids[&callee]),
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

    fn flatten(&mut self, values: &[Value]) -> Option<Vec<Operand>> {
        Some(values.iter().map(|&value| self.operands(value)).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Libraries use assembly that does nothing, to keep the optimiser from moving code.
    fn assembly(&mut self, call: Value, args: &[Value]) -> Option<()> {
        let (text, constraints) = call.callee().assembly();
        let is_idle =
            |line: &str| line.is_empty() || [";", "s_waitcnt", "s_nop"].iter().any(|s| line.starts_with(s));
        text.lines().map(str::trim).all(is_idle).then_some(())?;
        if self.result(call)?.is_empty() {
            return Some(());
        }
        let tied = constraints.split(',').nth(1) == Some("0");
        let scalars = self.flatten(args).filter(|_| tied)?;
        self.copy(call, &scalars)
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
                let register = args[0].register_name()?;
                let shift =
                    [("exec", 0), ("exec_lo", 0), ("exec_hi", 32)].iter().find(|(n, _)| *n == register)?.1;
                let all = self.number(1);
                self.ballot(call, all, shift)
            }
            _ => match name.strip_prefix("amdgcn.") {
                Some(short) => self.target(call, short, args).or_else(|| self.arithmetic(call, name, args)),
                None => self.arithmetic(call, name, args),
            },
        }
    }

    fn argument_access(&mut self, call: Value, index: u32) -> Option<Access> {
        self.access(call.operand(index), call.parameter_align(index).unwrap_or(1) as u32, false)
    }

    fn arithmetic(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let first = self.layout.part(args.first()?.ty())?;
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
        match name {
            "s.barrier" => self.emit(Op::Barrier),
            "s.barrier.signal" => is_group_barrier(args[0]).then_some(()),
            "s.barrier.wait" if is_group_barrier(args[0]) => self.emit(Op::Barrier),
            "wave.barrier" => self.emit(Op::WaveBarrier),
            "s.sleep" => self.emit(Op::Sleep),
            "addrspacecast.nonnull" => {
                let (from, to) = (self.layout.part(args[0].ty())?, self.layout.part(call.ty())?);
                self.each(call, operator(LLVMOpcode::LLVMAddrSpaceCast, from, to)?, args)
            }
            "ballot" | "icmp" | "fcmp" => {
                let condition = self.condition(name, args)?;
                self.ballot(call, condition, 0)
            }
            "global.load.lds" | "load.to.lds" => self.load_to_lds(args),
            _ if name.starts_with("mfma.f32.") => self.matrix(call, args),
            _ => self.lanes(call, name, args),
        }
    }

    fn condition(&mut self, name: &str, args: &[Value]) -> Option<Operand> {
        let (pure, compared) = match name {
            "ballot" => return self.single(args[0]),
            "fcmp" => {
                let part = self.layout.part(args[0].ty())?;
                let kind = Kind::Float(FloatOp::Compare(args[2].number()? as u8), part.format()?);
                (Pure::new(kind, part.bits, 1), [args[0], args[1]])
            }
            _ => {
                let unsigned = [LLVMIntEQ, LLVMIntNE, LLVMIntUGT, LLVMIntUGE, LLVMIntULT, LLVMIntULE];
                let mut all = unsigned.into_iter().chain([LLVMIntSGT, LLVMIntSGE, LLVMIntSLT, LLVMIntSLE]);
                self.comparison(
                    all.find(|&known| Some(known as u128) == args[2].number())?,
                    args[0],
                    args[1],
                )?
            }
        };
        let compared = self.flatten(&compared)?;
        Some(self.compute(pure, &compared))
    }

    fn ballot(&mut self, call: Value, condition: Operand, shift: u8) -> Option<()> {
        let (to, bits) = (self.result(call)?.start, self.layout.part(call.ty())?.bits);
        self.emit(Op::Lanes { op: LaneOp::Ballot { shift, bits }, to, args: [condition].into() })
    }

    fn lanes(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let op = match name {
            "inverse.ballot" => LaneOp::InverseBallot,
            "mbcnt.lo" | "mbcnt.hi" => LaneOp::CountBelow { high: name == "mbcnt.hi" },
            "readfirstlane" => LaneOp::ReadFirst,
            "readlane" => LaneOp::Read,
            "writelane" => LaneOp::Write,
            "ds.bpermute" => LaneOp::BackwardPermute,
            "ds.permute" => LaneOp::ForwardPermute,
            "ds.swizzle" => LaneOp::Swizzle,
            "update.dpp" | "mov.dpp" => LaneOp::Dpp,
            "permlane16" | "permlanex16" => LaneOp::Permute16 { across: name == "permlanex16" },
            "permlane64" => LaneOp::SwapHalves,
            _ => {
                let part = self.layout.part(call.ty())?;
                let kind = math::reduction(name.strip_prefix("wave.reduce.")?, part)?;
                LaneOp::Reduce(Pure::new(kind, part.bits, part.bits))
            }
        };
        let mut args: Vec<_> = args.iter().map(|&arg| self.operands(arg)).collect::<Option<_>>()?;
        if name == "mov.dpp" {
            args.insert(0, args[0].clone());
        }
        self.result(call)?.enumerate().try_for_each(|(index, to)| {
            self.emit(Op::Lanes { op, to, args: args.iter().map(|arg| arg[index % arg.len()]).collect() })
        })
    }

    /// Only the forms with one block of 16 x 16 or 32 x 32 and without broadcasts are known.
    fn matrix(&mut self, call: Value, args: &[Value]) -> Option<()> {
        let name = call.callee().name();
        let (size, rest) = name.strip_prefix("llvm.amdgcn.mfma.f32.")?.split_once('x')?;
        let depth = rest.split_once('x')?.1.split(|c: char| !c.is_ascii_digit()).next()?;
        let (size, depth): (u8, u8) = (size.parse().ok()?, depth.parse().ok()?);
        let brain = name.contains("bf16").then_some(crate::float::Format::Brain);
        let format = brain.or(self.layout.part(args[0].ty())?.format())?;
        let (result, inputs) = (self.result(call)?, self.operands(args[0])?.len());
        let is_one_block = 64 * result.len() == usize::from(size).pow(2)
            && 64 * inputs == usize::from(size) * usize::from(depth);
        let args =
            self.flatten(&args[..3]).filter(|_| is_one_block && args[3..].iter().all(|a| a.is_zero()))?;
        self.emit(Op::Lanes {
            op: LaneOp::Matrix { size, depth, format },
            to: result.start,
            args: args.into(),
        })
    }

    /// Each lane copies its bytes to its own slot after the wave's LDS pointer.
    fn load_to_lds(&mut self, args: &[Value]) -> Option<()> {
        let (mut from, mut to) = (self.access(args[0], 1, false)?, self.access(args[1], 1, false)?);
        let size = args[2].number().filter(|_| to.space == space::LDS)? as u64;
        let (offset, all, one) = (self.single(args[3])?, self.number(u32::MAX.into()), self.number(1));
        let lane = [false, true].into_iter().fold(NONE, |below, high| {
            let to = self.fresh(1);
            self.emit(Op::Lanes { op: LaneOp::CountBelow { high }, to, args: [all, below].into() });
            Operand::Register(to)
        });
        let (length, slot) = (self.number(size), self.number(size.next_power_of_two().max(4)));
        from.pointer = self.compute(Pure::new(Kind::Index, 32, 64), &[from.pointer, offset, one]);
        to.pointer = self.compute(Pure::new(Kind::Index, 32, 32), &[to.pointer, offset, one]);
        to.pointer = self.compute(Pure::new(Kind::Index, 32, 32), &[to.pointer, lane, slot]);
        self.emit(Op::Copy { to, from, length })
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
