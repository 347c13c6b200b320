//! Translates the intrinsics that read other lanes.

use super::body::Body;
use super::llvm::{LLVMIntPredicate::*, Value};
use super::math;
use crate::float::FloatOp;
use crate::program::{LaneOp, Op, Operand};
use crate::scalar::{Kind, Pure};

impl Body<'_, '_> {
    pub fn condition(&mut self, name: &str, args: &[Value]) -> Option<Operand> {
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

    pub fn ballot(&mut self, call: Value, condition: Operand, shift: u8) -> Option<()> {
        let (to, bits) = (self.result(call)?.start, self.layout.part(call.ty())?.bits);
        self.emit(Op::Lanes { op: LaneOp::Ballot { shift, bits }, to, args: [condition].into() })
    }

    fn swap(&mut self, call: Value, lanes: u8, args: &[Value]) -> Option<()> {
        let args = self.flatten(args)?;
        self.result(call)?.zip([false, true]).try_for_each(|(to, is_second)| {
            self.emit(Op::Lanes { op: LaneOp::Swap { lanes, is_second }, to, args: args.clone().into() })
        })
    }

    pub fn lanes(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let op = match name {
            "inverse.ballot" => LaneOp::InverseBallot,
            "mbcnt.lo" | "mbcnt.hi" => LaneOp::CountBelow { high: name == "mbcnt.hi" },
            "readfirstlane" => LaneOp::ReadFirst,
            "readlane" | "wave.shuffle" => LaneOp::Read,
            "writelane" => LaneOp::Write,
            "ds.bpermute" | "ds.bpermute.fi" => LaneOp::BackwardPermute,
            "ds.permute" => LaneOp::ForwardPermute,
            "ds.swizzle" => LaneOp::Swizzle,
            "update.dpp" | "mov.dpp" => LaneOp::Dpp,
            "mov.dpp8" => LaneOp::Dpp8,
            "permlane16" | "permlanex16" | "permlane16.var" | "permlanex16.var" => {
                LaneOp::Permute16 { across: name.contains('x'), is_variable: name.ends_with(".var") }
            }
            "permlane16.swap" => return self.swap(call, 16, args),
            "permlane32.swap" => return self.swap(call, 32, args),
            "set.inactive" | "strict.wwm" | "wwm" | "strict.wqm" | "wqm" | "softwqm" => LaneOp::WholeWave,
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
}
