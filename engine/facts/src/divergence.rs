//! Which values may differ between the work-items of a work-group.

use crate::Facts;
use crate::calls::{Callee, callee};
use crate::lists::Lists;
use crate::locals::{Locals, Term};
use crate::query::{arguments, constant, space_of, successors, terminator};
use crate::rejoin::{region, rejoins};
use lds_model::ir::{ConstantKind, Detail, Module, Op, Value};
use lds_model::types::space;
use lds_model::{BlockId, FunctionId, InstId};

/// Larger functions are taken to return a divergent value.
const SMALL_FUNCTION: usize = 128;
/// The steps for finding the phis that branches decide, per instruction.
const STEPS_PER_INST: usize = 64;

/// What a value may depend on: some of its function's arguments, and the work-item itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sources(u64);

impl Sources {
    /// With these as the divergent sources, a kernel's arguments are uniform.
    pub const WORK_ITEM: Self = Self(1 << 63);
    pub const ALL: Self = Self(u64::MAX);

    /// The 64th argument and later ones count as the work-item.
    pub fn argument(index: usize) -> Self {
        Self(1 << index.min(63))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The sources of each slot of one function.
pub(crate) struct Divergence(Vec<Sources>);

impl Divergence {
    fn new(facts: &Facts, function: FunctionId, results: &[Sources]) -> Self {
        let locals = facts.locals(function);
        let mut divergence = Self(vec![Sources::default(); locals.len()]);
        let Some(decided) = decided_phis(facts, function) else {
            return Self(vec![Sources::WORK_ITEM; locals.len()]);
        };
        let mut work: Vec<_> = (0..locals.len()).rev().collect();
        while let Some(slot) = work.pop() {
            let sources = divergence.compute(facts, locals, slot, results);
            for &changed in decided[slot].iter().chain([&slot]) {
                let old = divergence.0[changed];
                divergence.0[changed] = old.with(sources);
                if divergence.0[changed] != old {
                    work.extend(locals.users(changed));
                }
            }
        }
        divergence
    }

    fn compute(&self, facts: &Facts, locals: &Locals, slot: usize, results: &[Sources]) -> Sources {
        let mut inputs = Sources::default();
        locals.for_inputs(facts.module, slot, |input| inputs = inputs.with(self.of(locals, input)));
        let Term::Value(Value::Inst(inst)) = locals.term(slot) else { return inputs };
        let (module, operation) = (facts.module, &facts.module.insts[inst].operation);
        match (operation.op, &operation.detail) {
            (Op::Load, Detail::Memory { volatile: false, atomic: false, .. }) => {
                match space_of(module, operation.operands[0]) {
                    Some(space::CONSTANT) => inputs,
                    Some(space::PRIVATE) => Sources::WORK_ITEM,
                    // Waves that take turns may each find another value at one address, with no race.
                    _ if facts.runs_with_signals(module.function_of(inst)) => Sources::WORK_ITEM,
                    _ => inputs,
                }
            }
            // Each work-item keeps what its register happens to hold.
            (Op::Freeze, _) if may_be_undefined(module, locals, locals.resolve(operation.operands[0])) => {
                Sources::WORK_ITEM
            }
            (Op::Load | Op::Alloca | Op::AtomicRmw | Op::CmpXchg | Op::Other, _) => Sources::WORK_ITEM,
            (Op::Call, _) => match callee(module, inst) {
                _ if module.intrinsic(inst).is_some_and(|intrinsic| intrinsic.is_uniform) => inputs,
                Some(Callee::Named { function, replaceable: false })
                    if !results[function.index()].meets(Sources::WORK_ITEM) =>
                {
                    let used = arguments(operation)
                        .iter()
                        .enumerate()
                        .filter(|(index, _)| results[function.index()].meets(Sources::argument(*index)));
                    used.fold(Sources::default(), |sum, (_, &value)| {
                        sum.with(self.of(locals, locals.resolve(value)))
                    })
                }
                _ => Sources::WORK_ITEM,
            },
            _ => inputs,
        }
    }

    /// The sources of `term`. Those of a branch are those of its choice.
    pub fn of(&self, locals: &Locals, term: Term) -> Sources {
        match term {
            Term::Value(Value::Argument(_, index)) => Sources::argument(index as usize),
            _ => locals.slot(term).map_or(Sources::default(), |slot| self.0[slot]),
        }
    }

    /// The sources of the function's result.
    fn result(&self, facts: &Facts, function: FunctionId) -> Sources {
        let (module, locals) = (facts.module, facts.locals(function));
        let ends: Vec<_> = module.functions[function]
            .blocks
            .clone()
            .map(|block| terminator(module, BlockId(block)))
            .collect();
        let is_ret = |end: &InstId| module.insts[*end].operation.op == Op::Ret;
        let branches_choose = ends.iter().copied().filter(is_ret).count() > 1;
        let deciding = ends.into_iter().filter(|end| branches_choose || is_ret(end));
        deciding.fold(Sources::default(), |sum, end| sum.with(self.0[locals.inst_slot(end)]))
    }
}

/// Whether `term` is, or may directly come from, a value that was never given one.
fn may_be_undefined(module: &Module, locals: &Locals, term: Term) -> bool {
    let is_undefined = |term| match term {
        Term::Value(value) => matches!(constant(module, value), Some(ConstantKind::Undefined)),
        _ => term == Term::Undefined,
    };
    let mut found = is_undefined(term);
    if let Some(slot) = locals.slot(term) {
        locals.for_inputs(module, slot, |input| found |= is_undefined(input));
    }
    found
}

/// For each branch, the phis whose value depends on the way that it takes.
fn decided_phis(facts: &Facts, function: FunctionId) -> Option<Lists<usize>> {
    let (module, locals) = (facts.module, facts.locals(function));
    let blocks = module.functions[function].blocks.clone();
    if blocks.len() == 1 {
        return Some(Lists::new(locals.len(), &[]));
    }
    let (flow, exit, block_at) =
        (facts.flow(function), blocks.len(), |index: usize| BlockId(blocks.start + index as u32));
    let mut arcs = Vec::new();
    for &block in &flow.preorder {
        let returns = module.insts[terminator(module, block)].operation.op == Op::Ret;
        let targets = successors(module, block).map(|to| flow.index(to)).chain(returns.then_some(exit));
        arcs.extend(targets.map(|to| (flow.index(block) as u32, to)));
    }
    let graph = Lists::new(exit + 1, &arcs);
    let (rejoins, mut steps, mut pairs) = (rejoins(&graph, exit), STEPS_PER_INST * locals.len(), Vec::new());
    for fork in (0..exit).filter(|&fork| graph[fork].len() > 1) {
        let region = region(&graph, (fork, rejoins[fork]), &mut steps, |_| true)?;
        // Outside a loop, all that are inside one arm have taken the same way.
        let is_loop = region.contains(&fork);
        let is_in_one_arm = |block| {
            let dominators = std::iter::successors(Some(block), |&block| flow.parent(block));
            let is_arm = |arm: BlockId| flow.predecessors(arm) == [block_at(fork)];
            match graph[fork][..] {
                [a, b] => [a, b].map(block_at).iter().any(|&arm| is_arm(arm) && flow.dominates(arm, block)),
                _ => dominators.take(STEPS_PER_INST).any(is_arm),
            }
        };
        let branch = locals.inst_slot(terminator(module, block_at(fork))) as u32;
        let joins = region.iter().copied().chain(rejoins[fork]).filter(|&join| join != exit).map(block_at);
        for join in joins.filter(|&join| is_loop || !is_in_one_arm(join)) {
            pairs.extend(locals.phis_in(module, join).map(|phi| (branch, phi)));
        }
        (pairs.len() < STEPS_PER_INST * locals.len()).then_some(())?;
    }
    Some(Lists::new(locals.len(), &pairs))
}

impl Facts<'_> {
    /// What `term`, which is in `function`, may depend on.
    pub(crate) fn sources(&self, function: FunctionId, term: Term) -> Sources {
        let results = self.result_sources.get_or_init(|| self.find_result_sources());
        let divergence = self.divergences[function.index()]
            .get_or_init(|| Box::new(Divergence::new(self, function, results)));
        divergence.of(self.locals(function), term)
    }

    /// The sources of each function's result, found callees first.
    fn find_result_sources(&self) -> Vec<Sources> {
        let mut results = vec![Sources::WORK_ITEM; self.module.functions.len()];
        for node in self.plain.components().into_iter().flatten() {
            let Some(id) = self.plain.nodes[node].function else { continue };
            if self.module.functions[id].insts.len() <= SMALL_FUNCTION
                && crate::query::result_type(self.module, id).is_some()
            {
                results[node] = Divergence::new(self, id, &results).result(self, id);
            }
        }
        results
    }
}

impl Facts<'_> {
    /// A proof that the work-items of a group which compute `value` together all get the same.
    pub fn is_uniform(&self, value: Value) -> bool {
        let function = match value {
            Value::Inst(inst) => self.module.function_of(inst),
            Value::Argument(function, _) => function,
            _ => return true,
        };
        let is_kernel = self.module.functions[function].role == lds_model::ir::Role::Kernel;
        let divergent = if is_kernel { Sources::WORK_ITEM } else { Sources::ALL };
        !self.sources(function, self.locals(function).resolve(value)).meets(divergent)
    }
}
