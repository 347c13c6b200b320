//! The module's values as one graph, which goes through scalar allocas and calls.

use crate::Facts;
use crate::calls::{Callee, callee, is_replaceable};
use crate::locals::Term;
use crate::query::{arguments, is_exported, space_of, terminator};
use lds_model::ir::{Detail, Op, Role, Value};
use lds_model::types::space;
use lds_model::{BlockId, FunctionId, InstId};
use rustc_hash::FxHashMap;

/// A [`Term`] of any function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Value(Value),
    Merge(FunctionId, usize),
    Undefined,
}

/// For each value that is stored in a scalar alloca, the loads and merges that get it.
pub(crate) type Copies = FxHashMap<Node, Vec<Node>>;

impl Node {
    pub fn of(function: FunctionId, term: Term) -> Self {
        match term {
            Term::Value(value) => Self::Value(value),
            Term::Merge(merge) => Self::Merge(function, merge),
            Term::Undefined => Self::Undefined,
        }
    }

    pub fn term(self) -> Term {
        match self {
            Self::Value(value) => Term::Value(value),
            Self::Merge(_, merge) => Term::Merge(merge),
            Self::Undefined => Term::Undefined,
        }
    }
}

impl Facts<'_> {
    /// What `value` stands for.
    pub(crate) fn node(&self, value: Value) -> Node {
        let Value::Inst(inst) = value else { return Node::Value(value) };
        let (load, function) = (&self.module.insts[inst].operation, self.module.function_of(inst));
        let may_be_local = load.op == Op::Load
            && matches!(space_of(self.module, load.operands[0]), Some(space::PRIVATE | space::FLAT));
        if may_be_local {
            Node::of(function, self.locals(function).resolve(value))
        } else {
            Node::Value(value)
        }
    }

    /// The function that computes `node`. Constants have none.
    pub(crate) fn home(&self, node: Node) -> Option<FunctionId> {
        match node {
            Node::Value(Value::Inst(inst)) => Some(self.module.function_of(inst)),
            Node::Value(Value::Argument(function, _)) | Node::Merge(function, _) => Some(function),
            _ => None,
        }
    }

    /// All that `node` can be a copy of, if it is a phi, a select, a parameter or the result of a call.
    pub(crate) fn choices(&self, node: Node) -> Option<Vec<Node>> {
        let (module, function) = (self.module, self.home(node)?);
        let operand = |inst: InstId, at: u32| self.node(module.insts[inst].operation.operands[at as usize]);
        Some(match node {
            Node::Merge(_, merge) => {
                let inputs = &self.locals(function).merges[merge].inputs;
                inputs.iter().map(|&(_, input)| Node::of(function, input)).collect()
            }
            Node::Value(Value::Argument(_, index)) if !module.functions[function].copied.contains(index) => {
                self.known_calls(function)?.iter().map(|&call| operand(call, index)).collect()
            }
            Node::Value(Value::Inst(inst)) => match &module.insts[inst].operation {
                phi if phi.op == Op::Phi => phi.operands.iter().map(|&value| self.node(value)).collect(),
                select if select.op == Op::Select => vec![operand(inst, 1), operand(inst, 2)],
                _ => self.returns(self.body_called(inst)?).map(|ret| operand(ret, 0)).collect(),
            },
            _ => return None,
        })
    }

    /// The function whose body `inst` certainly runs, with the parameters and the result that it expects.
    pub(crate) fn body_called(&self, inst: InstId) -> Option<FunctionId> {
        let (module, call) = (self.module, &self.module.insts[inst]);
        let Callee::Named { function: id, replaceable: false } = callee(module, inst)? else { return None };
        let Detail::Call { copied, .. } = call.operation.detail else { return None };
        let function = &module.functions[id];
        let passed = arguments(&call.operation).iter().map(|&value| module.type_of(value));
        let fits = passed.eq(function.parameters.iter().copied().map(Some))
            && copied == function.copied
            && crate::query::result_type(module, id).is_none_or(|ty| ty == call.ty);
        (fits && function.role == Role::Callable && !function.is_declaration()).then_some(id)
    }

    /// The calls of `id`, if nothing else can start it.
    pub(crate) fn known_calls(&self, id: FunctionId) -> Option<&[InstId]> {
        let find = || {
            let function = &self.module.functions[id];
            let taken = &self.plain.edges[self.module.functions.len()];
            let is_open = function.role != Role::Callable
                || is_exported(function.linkage)
                || is_replaceable(function)
                || taken.binary_search_by_key(&id.index(), |edge| edge.to).is_ok();
            (!is_open).then_some(())?;
            let call = |user| match user {
                Value::Inst(inst) => (self.body_called(inst) == Some(id)).then_some(inst),
                _ => None,
            };
            self.references.direct(Value::Function(id)).iter().map(|at| call(at.user)).collect()
        };
        self.lazy().calls[id.index()].get_or_init(|| Box::new(find())).as_deref()
    }

    /// The instructions by which `function` returns a value.
    pub(crate) fn returns(&self, function: FunctionId) -> impl Iterator<Item = InstId> {
        let module = self.module;
        let ends = module.functions[function].blocks.clone().map(|block| terminator(module, BlockId(block)));
        ends.filter(|&end| {
            let operation = &module.insts[end].operation;
            operation.op == Op::Ret && !operation.operands.is_empty()
        })
    }

    /// The loads and merges of the scalar allocas of `function` that can get `node`.
    pub(crate) fn copies(&self, function: FunctionId, node: Node) -> &[Node] {
        let copies = self.lazy().copies[function.index()].get_or_init(|| {
            let (module, locals, mut copies) = (self.module, self.locals(function), Copies::default());
            let mut add = |from, to| copies.entry(Node::of(function, from)).or_default().push(to);
            for inst in module.functions[function].inst_ids() {
                if locals.is_gone(inst) && module.insts[inst].operation.op == Op::Load {
                    add(locals.resolve(Value::Inst(inst)), Node::Value(Value::Inst(inst)));
                }
            }
            for (index, merge) in locals.merges.iter().enumerate() {
                merge.inputs.iter().for_each(|&(_, input)| add(input, Node::Merge(function, index)));
            }
            Box::new(copies)
        });
        copies.get(&node).map_or(&[], Vec::as_slice)
    }
}
