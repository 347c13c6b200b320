//! Which values are certainly equal, however often the code computes them.

use crate::Facts;
use crate::query::{arguments, constant, terminator};
use crate::values::Node;
use itertools::Itertools;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Detail, Op, Role, Value};
use lds_model::{BlockId, FunctionId, InstId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// So many operations behind one value are looked at.
const STEPS: u32 = 64;
/// The same for the result of a function, with those that it calls.
const FUNCTION_STEPS: u32 = 256;

/// Values with one identity are equal at any place that both dominate, unless one is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Identity {
    number: u32,
    /// For one work-item it is the same throughout the kernel, in every function.
    pub is_fixed: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Head {
    Leaf(Node),
    Operation(Op, TypeId),
    Compare(u8),
    Call(FunctionId),
    /// It may be another value at each use, so it equals nothing.
    Undefined(usize),
}

#[derive(Default)]
pub(crate) struct Identities {
    numbers: FxHashMap<(Head, SmallVec<[Identity; 2]>), u32>,
    /// Only what was asked for is kept, so that no answer depends on the order of the questions.
    asked: FxHashMap<Node, Identity>,
    functions: FxHashMap<FunctionId, bool>,
}

struct Namer<'f, 'm> {
    facts: &'f Facts<'m>,
    known: &'f mut Identities,
    steps: u32,
    is_defined: bool,
}

impl Facts<'_> {
    pub(crate) fn identity(&self, node: Node) -> Identity {
        let known = &mut *self.lazy().identities.borrow_mut();
        if let Some(&identity) = known.asked.get(&node) {
            return identity;
        }
        let mut namer = Namer { facts: self, known, steps: STEPS, is_defined: true };
        let identity = namer.of(node);
        if namer.is_defined {
            known.asked.insert(node, identity);
        }
        identity
    }

    /// The operands of `inst`, if it is an operation or an intrinsic that gives a work-item the same result
    /// whenever those are the same.
    fn steady_operands(&self, inst: InstId) -> Option<&[Value]> {
        use Op::*;
        let operation = &self.module.insts[inst].operation;
        match operation.op {
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | Trunc
            | ZExt | SExt | ICmp | Select => Some(&operation.operands),
            _ => matches!(
                self.module.meaning(inst)?,
                Meaning::WorkItemId(_)
                    | Meaning::GroupId(_)
                    | Meaning::Minimum { .. }
                    | Meaning::Maximum { .. }
            )
            .then(|| arguments(operation)),
        }
    }

    /// Whether the same holds of a function: only such operations decide its way and its result. At `-O0`,
    /// `threadIdx.x` is three calls deep.
    fn is_steady(&self, function: FunctionId, steps: &mut u32) -> Option<()> {
        let module = self.module;
        let (mut work, mut seen) = (Vec::new(), FxHashSet::default());
        for block in module.functions[function].blocks.clone().map(BlockId) {
            *steps = steps.checked_sub(1)?;
            let end = &module.insts[terminator(module, block)].operation;
            matches!(end.op, Op::Br | Op::Switch | Op::Ret | Op::Unreachable).then_some(())?;
            work.extend(
                end.operands.first().filter(|it| !matches!(it, Value::Block(_))).map(|&it| self.node(it)),
            );
        }
        while let Some(node) = work.pop() {
            *steps = steps.checked_sub(1)?;
            match node {
                _ if !seen.insert(node) => {}
                _ if let Some(incoming) = self.locals(function).incoming(module, node.term()) => {
                    work.extend(incoming.into_iter().map(|(_, input)| Node::of(function, input)));
                }
                Node::Value(Value::Inst(inst)) => {
                    let passed = || {
                        self.is_steady(self.body_called(inst)?, steps)?;
                        Some(arguments(&module.insts[inst].operation))
                    };
                    work.extend(self.steady_operands(inst).or_else(passed)?.iter().map(|&it| self.node(it)));
                }
                Node::Value(Value::Argument(..)) => {}
                Node::Value(value) => _ = module.integer(value)?,
                _ => return None,
            }
        }
        Some(())
    }
}

impl Namer<'_, '_> {
    fn of(&mut self, node: Node) -> Identity {
        let module = self.facts.module;
        let is_fixed = match node {
            Node::Value(value) if module.integer(value).is_some() => true,
            Node::Value(Value::Argument(function, _)) if module.functions[function].role == Role::Kernel => {
                true
            }
            Node::Value(value) if constant(module, value).is_some() => return self.undefined(),
            Node::Undefined => return self.undefined(),
            _ if let Some(identity) = self.computed(node) => return identity,
            _ => false,
        };
        self.number(Head::Leaf(node), SmallVec::new(), is_fixed)
    }

    fn computed(&mut self, node: Node) -> Option<Identity> {
        let (facts, module) = (self.facts, self.facts.module);
        self.steps = self.steps.checked_sub(1)?;
        let inst = match node {
            Node::Value(Value::Inst(inst)) => inst,
            Node::Value(Value::Argument(..)) => return self.passed(node),
            _ => return None,
        };
        let operation = &module.insts[inst].operation;
        let operands = facts.steady_operands(inst).or_else(|| {
            let callee = facts.body_called(inst)?;
            let is_steady = || facts.is_steady(callee, &mut { FUNCTION_STEPS }).is_some();
            self.known.functions.entry(callee).or_insert_with(is_steady).then(|| arguments(operation))
        })?;
        let head = match operation.detail {
            Detail::Call { .. } => Head::Call(module.callee(inst)?),
            Detail::Compare(predicate) => Head::Compare(predicate as u8),
            _ => Head::Operation(operation.op, module.insts[inst].ty),
        };
        let inputs: SmallVec<[Identity; 2]> =
            operands.iter().map(|&operand| self.of(facts.node(operand))).collect();
        let is_fixed = inputs.iter().all(|input| input.is_fixed);
        Some(self.number(head, inputs, is_fixed))
    }

    /// A parameter is the fixed value that all calls pass, if there is one.
    fn passed(&mut self, parameter: Node) -> Option<Identity> {
        let Node::Value(Value::Argument(function, _)) = parameter else { return None };
        self.steps = self.steps.checked_sub(self.facts.known_calls(function)?.len().try_into().ok()?)?;
        let (sources, was_defined) = (self.facts.choices(parameter)?, self.is_defined);
        let common = sources.into_iter().map(|source| self.of(source)).all_equal_value();
        self.is_defined = was_defined;
        common.ok().filter(|identity| identity.is_fixed)
    }

    fn undefined(&mut self) -> Identity {
        self.is_defined = false;
        self.number(Head::Undefined(self.known.numbers.len()), SmallVec::new(), false)
    }

    fn number(&mut self, head: Head, inputs: SmallVec<[Identity; 2]>, is_fixed: bool) -> Identity {
        let next = self.known.numbers.len() as u32;
        Identity { number: *self.known.numbers.entry((head, inputs)).or_insert(next), is_fixed }
    }
}
