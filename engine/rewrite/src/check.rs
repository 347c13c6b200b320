//! Checks a finished plan the slow, obvious way. It shares nothing with the solver: it reads the
//! addresses out of the terms that will be emitted, as each kernel would compute them.

use itertools::Itertools;
use lds_facts::{Facts, Use};
use lds_model::intrinsics::KERNEL_ID;
use lds_model::ir::{Content, Op, Predicate};
use lds_model::plan::{Edit, Effect, Frame, Plan, TermKind};
use lds_model::{FunctionId, GlobalId, TermId};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a plan is held to, beside the module.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// By name.
    pub shapes: FxHashMap<String, Shape>,
    /// The names of the input's variables.
    pub names: FxHashMap<GlobalId, String>,
    /// For each kernel, the bytes that were taken before, and the most that the frame may have.
    pub room: FxHashMap<FunctionId, (u64, u64)>,
    /// Pairs that a chosen firing allows to overlap in a kernel, the lower id first.
    pub shares: FxHashSet<(FunctionId, u32, u32)>,
    /// Uses that a rule removed, or pointed at another variable.
    pub redirected: FxHashSet<(GlobalId, FunctionId)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub id: u32,
    pub size: u64,
    pub align: u64,
}

struct Checker<'c> {
    facts: &'c Facts<'c>,
    plan: &'c Plan,
    expected: &'c Expected,
    frames: FxHashMap<FunctionId, &'c Frame>,
    ids: FxHashMap<FunctionId, u32>,
    /// By kernel and variable.
    addresses: FxHashMap<(FunctionId, u32), u64>,
}

/// Says what is wrong with the plan, if anything is.
pub fn check<'c>(facts: &'c Facts<'c>, plan: &'c Plan, expected: &'c Expected) -> Result<(), String> {
    let frames = plan.frames.iter().map(|frame| (frame.kernel, frame)).collect();
    let contents = plan.frames.iter().flat_map(|frame| frame.contents.iter().map(|it| (frame.kernel, it)));
    let addresses =
        contents.map(|(kernel, it)| ((kernel, expected.shapes[&it.name].id), it.address)).collect();
    let checker =
        Checker { facts, plan, expected, frames, addresses, ids: plan.kernel_ids.iter().copied().collect() };
    plan.frames
        .iter()
        .try_for_each(|frame| checker.frame(frame).map_err(|fault| checker.in_kernel(frame.kernel, fault)))?;
    let terms: FxHashMap<_, _> = (plan.edits.iter())
        .filter_map(|edit| {
            if let Edit::Uses { variable, function, with, .. } = *edit {
                Some(((variable, function), with))
            } else {
                None
            }
        })
        .collect();
    let mut done = FxHashSet::default();
    for used in facts.uses().iter().filter(|used| expected.names.contains_key(&used.variable)) {
        let term = terms.get(&(used.variable, used.function)).copied();
        let is_redirected = expected.redirected.contains(&(used.variable, used.function));
        // One term gives one address in a kernel, whichever function has it.
        if done.insert((used.variable, term, is_redirected, used.reachers.as_ptr())) {
            let id = expected.shapes[&expected.names[&used.variable]].id;
            for &kernel in used.reachers.iter() {
                checker
                    .uses(used, id, term, is_redirected, kernel)
                    .map_err(|fault| checker.in_kernel(kernel, fault))?;
            }
        }
    }
    Ok(())
}

impl Checker<'_> {
    fn in_kernel(&self, kernel: FunctionId, fault: String) -> String {
        format!("in kernel `{}`, {fault}", self.facts.module.functions[kernel].name)
    }

    fn frame(&self, frame: &Frame) -> Result<(), String> {
        let (taken, limit) = self.expected.room[&frame.kernel];
        if frame.size < taken || frame.size > limit {
            return Err(format!("the frame has {} bytes, outside {taken} to {limit}", frame.size));
        }
        // Those that start no later than the variable at hand, and may reach into it.
        let mut open = Vec::<(&Content, u32)>::new();
        for content in frame.contents.iter().sorted_by_key(|content| content.address) {
            let Content { name, address, .. } = content;
            let Shape { id, size, align } = self.expected.shapes[name];
            if address % align != 0 {
                return Err(format!("`{name}` at {address} is not aligned to {align}"));
            } else if size == 0
                && (*address != frame.size || frame.dynamic_align.is_none_or(|end| end < align))
            {
                return Err(format!("dynamic `{name}` at {address} is not at the aligned end of the frame"));
            } else if *address < taken || size != content.size || address.saturating_add(size) > frame.size {
                return Err(format!("`{name}` at {address} is outside the free part of the frame"));
            }
            open.retain(|(other, _)| *address < other.address + other.size);
            let may_share =
                |other: u32| self.expected.shares.contains(&(frame.kernel, id.min(other), id.max(other)));
            if let Some((other, _)) = open.iter().find(|&&(_, other)| !may_share(other)) {
                return Err(format!("`{name}` and `{}` overlap", other.name));
            }
            open.push((content, id));
        }
        Ok(())
    }

    fn uses(
        &self,
        used: &Use,
        id: u32,
        term: Option<TermId>,
        is_redirected: bool,
        kernel: FunctionId,
    ) -> Result<(), String> {
        let (name, function) =
            (&self.expected.names[&used.variable], &self.facts.module.functions[used.function].name);
        let term = term.ok_or_else(|| format!("`{name}` is not replaced in `{function}`"))?;
        if is_redirected {
            return Ok(());
        }
        let missing = || format!("`{function}` uses `{name}`, which is not in the frame");
        let address = *self.addresses.get(&(kernel, id)).ok_or_else(missing)?;
        match self.evaluate(term, kernel)? {
            Some(found) if found != address => {
                Err(format!("`{function}` finds `{name}` at {found}, but it is at {address}"))
            }
            _ => Ok(()),
        }
    }

    /// The value of a term while `kernel` runs; `None` if it depends on memory or on the work-item.
    fn evaluate(&self, id: TermId, kernel: FunctionId) -> Result<Option<u64>, String> {
        let term = &self.plan.terms[id];
        let value = |operand: TermId| self.evaluate(operand, kernel);
        let result = match &term.kind {
            &TermKind::Int(value) => Some(value as u64),
            &(TermKind::Frame(address) | TermKind::Base(address)) => Some(address),
            TermKind::Dynamic => self.frames.get(&kernel).map(|frame| frame.size),
            TermKind::Pure(Op::Select, operands) => match value(operands[0])? {
                Some(condition) => value(operands[if condition != 0 { 1 } else { 2 }])?,
                None => None,
            },
            TermKind::Pure(Op::IntToPtr | Op::PtrToInt | Op::ZExt | Op::Trunc, operands) => {
                value(operands[0])?
            }
            TermKind::Pure(Op::SExt, operands) => {
                let unused = 64 - self.plan.types.bits(self.plan.terms[operands[0]].ty).unwrap_or(64).min(64);
                value(operands[0])?.map(|value| ((value << unused) as i64 >> unused) as u64)
            }
            &TermKind::Pure(op, ref operands) if operands.len() == 2 => {
                value(operands[0])?.zip(value(operands[1])?).and_then(|(a, b)| arithmetic(op, a, b))
            }
            &TermKind::Offset(a, b) => value(a)?.zip(value(b)?).and_then(|(a, b)| arithmetic(Op::Add, a, b)),
            &TermKind::Compare(predicate, a, b) => {
                // Values here are not sign-extended.
                let is_signed =
                    matches!(predicate, Predicate::Sgt | Predicate::Sge | Predicate::Slt | Predicate::Sle);
                let operands = value(a)?.zip(value(b)?).filter(|_| !is_signed);
                operands.map(|(a, b)| predicate.holds(a as i64, b as i64).into())
            }
            TermKind::Effect { effect: Effect::Intrinsic(name), .. } if name == KERNEL_ID => {
                let id = self.ids.get(&kernel).copied().or(self.facts.module.functions[kernel].kernel_id);
                Some(id.ok_or("the kernel id is read, but there is none")?.into())
            }
            TermKind::Effect { effect: Effect::Load { .. }, operands, .. } => {
                self.table_entry(operands[0], kernel)?
            }
            _ => None,
        };
        let bits = self.plan.types.bits(term.ty).unwrap_or(32);
        Ok(result.map(|value| if bits < 64 { value & ((1 << bits) - 1) } else { value }))
    }

    fn table_entry(&self, pointer: TermId, kernel: FunctionId) -> Result<Option<u64>, String> {
        let TermKind::Offset(base, bytes) = self.plan.terms[pointer].kind else { return Ok(None) };
        let (&TermKind::Table(table), Some(bytes)) =
            (&self.plan.terms[base].kind, self.evaluate(bytes, kernel)?)
        else {
            return Ok(None);
        };
        let table = &self.plan.tables[table];
        let entry = table.values.get((bytes / self.plan.types[table.element].size) as usize);
        entry.map(|&entry| Some(entry as u64)).ok_or_else(|| "a lookup reads past its table".into())
    }
}

fn arithmetic(op: Op, a: u64, b: u64) -> Option<u64> {
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a.checked_shl(b.try_into().ok()?)?,
        Op::LShr => a.checked_shr(b.try_into().ok()?)?,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::{Options, Setup};
    use crate::{cost::CostModel, plan};
    use lds_llvm::Ir;

    const MODULE: &str = include_str!("../tests/two-kernels.ll");

    /// The checker's verdict on the plan of `table`, after `damage`.
    fn verdict(damage: impl FnOnce(&mut Plan)) -> Result<(), String> {
        let module = Ir::parse("two-kernels.ll", MODULE.as_bytes()).unwrap().read();
        let shipped: Vec<_> = lds_rules::rule_sets().collect();
        let rules =
            lds_dsl::load(&[lds_dsl::Root::Shipped("table".into())], &shipped.as_slice()).unwrap().rules;
        let setup = Setup { rules: &rules, cost: &CostModel::default(), options: &Options::default() };
        let analysis = setup.analyze(&module, Default::default()).unwrap();
        let mut planned = plan::make(&analysis).unwrap();
        damage(&mut planned.plan);
        check(&analysis.state().input.facts, &planned.plan, &planned.expected)
    }

    #[track_caller]
    fn assert_caught(words: &str, damage: impl FnOnce(&mut Plan)) {
        let fault = verdict(damage).unwrap_err();
        assert!(fault.contains(words), "{fault}");
    }

    #[test]
    fn a_sound_plan_passes() {
        assert_eq!(verdict(|_| {}), Ok(()));
    }

    #[test]
    fn broken_frames_are_caught() {
        assert_caught("overlap", |plan| {
            plan.frames[1].contents.iter_mut().for_each(|content| content.address = 0)
        });
        assert_caught("outside the free part", |plan| plan.frames[0].size -= 1);
        assert_caught("outside 0 to 65536", |plan| plan.frames[0].size = 65537);
        assert_caught("not aligned", |plan| plan.frames[0].contents[0].address += 2);
        assert_caught("not in the frame", |plan| plan.frames[0].contents.clear());
    }

    #[test]
    fn broken_lookups_are_caught() {
        assert_caught("finds `shared` at", |plan| plan.tables[0].values.reverse());
        assert_caught("past its table", |plan| plan.tables[0].values.truncate(1));
        assert_caught("there is none", |plan| plan.kernel_ids.clear());
        assert_caught("not replaced", |plan| plan.edits.clear());
    }
}
