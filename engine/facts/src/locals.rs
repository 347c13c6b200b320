//! Scalar allocas seen as SSA values, so that `-O0` code is analysed like optimised code.

use crate::Facts;
use crate::address::effect::{Effect, effect};
use crate::flow::Flow;
use crate::lists::Lists;
use crate::query::{is_cast, successors};
use lds_model::ir::{Detail, Module, Op, Value};
use lds_model::{BlockId, FunctionId, InstId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Allocas stay in memory once this many steps per instruction went into placing merges.
const STEPS_PER_INST: usize = 32;

/// A value once scalar allocas are gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Value(Value),
    /// A phi that an alloca would need.
    Merge(usize),
    /// An alloca before its first store.
    Undefined,
}

/// A phi that an alloca would need.
pub(crate) struct Merge {
    pub block: BlockId,
    /// What the alloca holds.
    pub ty: Option<TypeId>,
    pub inputs: Vec<(BlockId, Term)>,
}

/// The SSA form of one function. Its instructions and then its merges are numbered as *slots*.
pub(crate) struct Locals {
    insts: Range<u32>,
    pub merges: Vec<Merge>,
    /// For each block, its merges and their variables.
    merges_in: Lists<(usize, usize)>,
    loads: FxHashMap<InstId, Term>,
    /// The allocas that are gone, and their casts, loads and stores.
    gone: Vec<bool>,
    users: Lists<usize>,
}

impl Locals {
    fn new(facts: &Facts, id: FunctionId) -> Self {
        let (module, function) = (facts.module, &facts.module.functions[id]);
        let mut locals = Self {
            insts: function.insts.clone(),
            merges: Vec::new(),
            merges_in: Lists::new(function.blocks.len(), &[]),
            loads: FxHashMap::default(),
            gone: vec![false; function.insts.len()],
            users: Lists::new(0, &[]),
        };
        let entry = module.blocks[BlockId(function.blocks.start)].insts.clone().map(InstId);
        let variables: Vec<_> = entry.filter_map(|inst| scalar_uses(facts, inst)).collect();
        if !variables.is_empty() {
            let variable_of = locals.place_merges(module, facts.flow(id), &variables);
            locals.rename(module, facts.flow(id), &variable_of, variables.len());
        }
        let mut pairs = Vec::new();
        for slot in 0..locals.len() {
            locals.for_inputs(module, slot, |input| {
                pairs.extend(locals.slot(input).map(|input| (input as u32, slot)))
            });
        }
        locals.users = Lists::new(locals.len(), &pairs);
        locals
    }

    /// Puts a merge on the iterated dominance frontier of each variable's stores. Returns the variable of
    /// each load and store that goes.
    fn place_merges(
        &mut self,
        module: &Module,
        flow: &Flow,
        variables: &[Vec<InstId>],
    ) -> FxHashMap<InstId, usize> {
        let mut steps = STEPS_PER_INST * self.insts.len();
        let (mut variable_of, mut pairs) = (FxHashMap::default(), Vec::new());
        let Some(frontiers) = flow.frontiers(steps) else { return variable_of };
        for (variable, insts) in variables.iter().enumerate() {
            let stores =
                insts.iter().map(|&inst| &module.insts[inst]).filter(|inst| inst.operation.op == Op::Store);
            let (mut work, mut seen) =
                (stores.map(|store| store.block).collect::<Vec<_>>(), FxHashSet::default());
            let ty = insts.iter().find_map(|&inst| match module.insts[inst].operation.detail {
                Detail::Memory { ty, .. } => Some(ty),
                _ => None,
            });
            while let Some(block) = work.pop() {
                steps = steps.saturating_sub(frontiers[flow.index(block)].len());
                for &block in frontiers[flow.index(block)].iter().filter(|&&block| seen.insert(block)) {
                    steps = steps.saturating_sub(flow.predecessors(block).len());
                    pairs.push((flow.index(block) as u32, (self.merges.len(), variable)));
                    self.merges.push(Merge { block, ty, inputs: Vec::new() });
                    work.push(block);
                }
            }
            for &inst in insts {
                self.gone[(inst.0 - self.insts.start) as usize] = true;
                variable_of.insert(inst, variable);
            }
            if steps == 0 {
                break;
            }
        }
        self.merges_in = Lists::new(self.merges_in.len(), &pairs);
        variable_of
    }

    /// Finds what each load and merge reads, down the dominator tree.
    fn rename(
        &mut self,
        module: &Module,
        flow: &Flow,
        variable_of: &FxHashMap<InstId, usize>,
        variables: usize,
    ) {
        let mut current = vec![Term::Undefined; variables];
        let mut undo: Vec<(BlockId, usize, Term)> = Vec::new();
        for &block in &flow.preorder {
            while let Some((_, variable, old)) = undo.pop_if(|(owner, ..)| !flow.dominates(*owner, block)) {
                current[variable] = old;
            }
            for &(merge, variable) in &self.merges_in[flow.index(block)] {
                undo.push((block, variable, std::mem::replace(&mut current[variable], Term::Merge(merge))));
            }
            for inst in module.blocks[block].insts.clone().map(InstId) {
                let (Some(&variable), operation) = (variable_of.get(&inst), &module.insts[inst].operation)
                else {
                    continue;
                };
                if operation.op == Op::Load {
                    self.loads.insert(inst, current[variable]);
                } else if operation.op == Op::Store {
                    let stored = self.resolve(operation.operands[0]);
                    undo.push((block, variable, std::mem::replace(&mut current[variable], stored)));
                }
            }
            for &(merge, variable) in
                successors(module, block).flat_map(|next| &self.merges_in[flow.index(next)])
            {
                self.merges[merge].inputs.push((block, current[variable]));
            }
        }
    }

    /// What `value` stands for.
    pub fn resolve(&self, value: Value) -> Term {
        match value {
            Value::Inst(inst) if self.is_gone(inst) => {
                self.loads.get(&inst).copied().unwrap_or(Term::Undefined)
            }
            _ => Term::Value(value),
        }
    }

    /// Whether `inst` only served an alloca that is gone.
    pub fn is_gone(&self, inst: InstId) -> bool {
        self.gone[self.inst_slot(inst)]
    }

    /// The number of slots.
    pub fn len(&self) -> usize {
        self.insts.len() + self.merges.len()
    }

    pub fn inst_slot(&self, inst: InstId) -> usize {
        (inst.0 - self.insts.start) as usize
    }

    pub fn slot(&self, term: Term) -> Option<usize> {
        match term {
            Term::Value(Value::Inst(inst)) => Some(self.inst_slot(inst)),
            Term::Merge(merge) => Some(self.insts.len() + merge),
            _ => None,
        }
    }

    pub fn term(&self, slot: usize) -> Term {
        match slot.checked_sub(self.insts.len()) {
            Some(merge) => Term::Merge(merge),
            None => Term::Value(Value::Inst(InstId(self.insts.start + slot as u32))),
        }
    }

    pub fn block(&self, module: &Module, slot: usize) -> BlockId {
        match slot.checked_sub(self.insts.len()) {
            Some(merge) => self.merges[merge].block,
            None => module.insts[self.insts.start as usize + slot].block,
        }
    }

    /// The slots of the block's merges and phis.
    pub fn phis_in(&self, module: &Module, block: BlockId) -> impl Iterator<Item = usize> {
        let index = block.0 - module.functions[module.blocks[block].function].blocks.start;
        let merges = self.merges_in[index as usize].iter().map(|(merge, _)| self.insts.len() + merge);
        let insts = module.blocks[block].insts.clone().map(InstId);
        merges.chain(
            insts
                .take_while(|&inst| module.insts[inst].operation.op == Op::Phi)
                .map(|inst| self.inst_slot(inst)),
        )
    }

    /// If `term` is a phi or a merge, each predecessor with what comes from it.
    pub fn incoming(&self, module: &Module, term: Term) -> Option<Vec<(BlockId, Term)>> {
        match term {
            Term::Merge(merge) => Some(self.merges[merge].inputs.clone()),
            Term::Value(value) => {
                let phi = module.operation(value)?;
                let Detail::Phi(blocks) = &phi.detail else { return None };
                Some(
                    blocks
                        .iter()
                        .zip(&phi.operands)
                        .map(|(&block, &value)| (block, self.resolve(value)))
                        .collect(),
                )
            }
            Term::Undefined => None,
        }
    }

    /// Calls `visit` with each operand of a slot.
    pub fn for_inputs(&self, module: &Module, slot: usize, mut visit: impl FnMut(Term)) {
        match self.term(slot) {
            Term::Merge(merge) => self.merges[merge].inputs.iter().for_each(|&(_, input)| visit(input)),
            Term::Value(Value::Inst(inst)) if !self.is_gone(inst) => {
                module.insts[inst].operation.operands.iter().for_each(|&value| visit(self.resolve(value)));
            }
            _ => {}
        }
    }

    /// The slots that read a slot.
    pub fn users(&self, slot: usize) -> &[usize] {
        &self.users[slot]
    }
}

/// The alloca and all its casts, loads and stores, if it is only ever loaded and stored as one type.
fn scalar_uses(facts: &Facts, alloca: InstId) -> Option<Vec<InstId>> {
    let module = facts.module;
    if module.insts[alloca].operation.op != Op::Alloca {
        return None;
    }
    let (mut insts, mut pointers, mut held) = (vec![alloca], vec![alloca], None);
    while let Some(pointer) = pointers.pop() {
        for at in facts.references.direct(Value::Inst(pointer)) {
            let Value::Inst(user) = at.user else { return None };
            let operation = &module.insts[user].operation;
            match (effect(module, at.user, at.operand), &operation.detail) {
                (Effect::Same, _) if is_cast(operation.op) => pointers.push(user),
                (Effect::Touch(touch), &Detail::Memory { ty, volatile: false, .. })
                    if touch.reads != touch.writes && *held.get_or_insert(ty) == ty => {}
                (Effect::Nothing, _) => continue,
                _ => return None,
            }
            insts.push(user);
        }
    }
    Some(insts)
}

impl Facts<'_> {
    /// The SSA form of `function`, which has a body.
    pub(crate) fn locals(&self, function: FunctionId) -> &Locals {
        self.locals[function.index()].get_or_init(|| Box::new(Locals::new(self, function)))
    }
}
