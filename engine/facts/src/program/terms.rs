//! Gives a program its events, and the terms that they and its branches need.

use super::blocks::Layout;
use super::builtins::builtin;
use super::floats::{Formula, Number};
use super::shape::{Access, Action, Base, Event, Expr, ExprId, Kind, Program};
use crate::address::effect::{Effect, Touch, effect, touches};
use crate::integers::mask;
use crate::query::{arguments, constant, space_of};
use crate::signals::synchronisation_of;
use crate::values::Node;
use crate::{Facts, Object};
use lds_model::intrinsics::{Meaning, Synchronisation};
use lds_model::ir::{ConstantKind, Detail, Linkage, Op, Operation, Value};
use lds_model::types::{TypeKind, space};
use lds_model::{InstId, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Later terms are opaque.
const MAX_EXPRS: usize = 1 << 16;
/// A floating-point formula has at most so many parts.
const MAX_NUMBERS: usize = 32;

/// A value in one run of its function, or one element of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    frame: usize,
    node: Node,
    element: Option<u32>,
}

struct Translator<'f, 'm> {
    facts: &'f Facts<'m>,
    layout: Layout,
    ids: FxHashMap<Key, ExprId>,
    undefined: Vec<(ExprId, Key)>,
}

pub(super) fn translate(facts: &Facts, layout: Layout) -> Program {
    let mut translator = Translator { facts, layout, ids: FxHashMap::default(), undefined: Vec::new() };
    (1..translator.layout.owners.len()).for_each(|block| translator.fill(block));
    let mut defined = 0;
    while let Some((id, key)) = translator.undefined.pop() {
        defined += 1;
        if let Some((kind, inputs)) = (defined < MAX_EXPRS).then(|| translator.define(id, key)).flatten() {
            let expr = &mut translator.layout.program.exprs[id];
            (expr.kind, expr.inputs) = (kind, inputs);
        }
    }
    let mut program = translator.layout.program;
    schedule(&mut program);
    program
}

/// Lists each term in its block, after its inputs.
fn schedule(program: &mut Program) {
    let mut seen = vec![false; program.exprs.len()];
    let mut work: Vec<_> = (0..seen.len()).rev().map(|id| (id, false)).collect();
    while let Some((id, is_ready)) = work.pop() {
        let expr = &program.exprs[id];
        if is_ready {
            program.blocks[expr.block].exprs.push(id);
        } else if expr.kind != Kind::Phi && !std::mem::replace(&mut seen[id], true) {
            work.push((id, true));
            work.extend(expr.inputs.iter().map(|&input| (input, false)));
        }
    }
}

type Definition = (Kind, SmallVec<[ExprId; 3]>);

impl Translator<'_, '_> {
    fn fill(&mut self, block: usize) {
        let (facts, frame) = (self.facts, self.layout.owners[block]);
        let insts = self.layout.program.blocks[block].insts.clone();
        for inst in insts.clone().map(InstId) {
            for action in self.actions(frame, inst) {
                self.layout.program.blocks[block].events.push(Event { inst, action });
            }
        }
        let end = InstId(insts.end - 1);
        let branch = &facts.module.insts[end].operation;
        if self.layout.program.blocks[block].edges.len() > 1 && matches!(branch.op, Op::Br | Op::Switch) {
            let condition = self.expr(Key { frame, node: facts.node(branch.operands[0]), element: None });
            let block = &mut self.layout.program.blocks[block];
            block.condition = Some(condition);
            block.is_uniform = !self.layout.frames[frame].diverges(facts, Value::Inst(end));
        }
    }

    fn actions(&mut self, frame: usize, inst: InstId) -> Vec<Action> {
        let (facts, module) = (self.facts, self.facts.module);
        let (operation, run) = (&module.insts[inst].operation, &self.layout.frames[frame]);
        if facts.locals(run.function).is_gone(inst) || run.calls.contains_key(&inst) {
            return Vec::new();
        }
        let sync = module.callee(inst).map(|callee| synchronisation_of(&module.functions[callee]));
        let is_unknown = match (operation.op, sync) {
            (_, Some(Synchronisation::Barrier)) => return vec![Action::Barrier],
            (Op::Call, Some(Synchronisation::None)) => facts.has_unknown_effects(inst),
            (Op::Call, _) => !matches!(
                operation.operands.last().and_then(|&callee| constant(module, callee)),
                Some(ConstantKind::Assembly(text)) if text.is_empty()
            ),
            (op, _) => op == Op::Other,
        };
        let accesses = touches(module, inst).filter_map(|(at, touch)| self.access(frame, inst, at, touch));
        accesses.map(Action::Access).chain(is_unknown.then_some(Action::Anything)).collect()
    }

    /// `None` if the memory is private or constant.
    fn access(&mut self, frame: usize, inst: InstId, operand: u32, touch: Touch) -> Option<Access> {
        let (facts, operation) = (self.facts, &self.facts.module.insts[inst].operation);
        let pointer = operation.operands[operand as usize];
        let node = facts.node(pointer);
        let spaces = match space_of(facts.module, pointer)? {
            space::FLAT => facts.near_origins(node).map_or(vec![space::LDS, space::GLOBAL], |objects| {
                objects.into_iter().map(|object| facts.space_of(object)).collect()
            }),
            space => vec![space],
        };
        let may_be_lds = spaces.contains(&space::LDS);
        let may_be_global =
            spaces.iter().any(|it| !matches!(*it, space::LDS | space::PRIVATE | space::CONSTANT));
        let signals = touch.reads && touch.writes
            || matches!(operation.detail, Detail::Memory { volatile, atomic, .. } if volatile || atomic);
        (may_be_lds || may_be_global).then(|| {
            let pointer = self.expr(Key { frame, node, element: None });
            Access { operand, pointer, touch, may_be_lds, may_be_global, signals }
        })
    }

    /// The term of `key`, which is opaque until it is defined.
    fn expr(&mut self, mut key: Key) -> ExprId {
        let (facts, ty) = (self.facts, self.type_of(key));
        while let Some(same) = self.same_as(key) {
            key = same;
        }
        // What was never given a value has no type of its own.
        if key.node != Node::Undefined
            && let Some(&id) = self.ids.get(&key)
        {
            return id;
        }
        let (id, types) = (self.layout.program.exprs.len(), &facts.module.types);
        let is_uniform = match key.node {
            Node::Value(value @ Value::Inst(_)) => !self.layout.frames[key.frame].diverges(facts, value),
            _ => true,
        };
        let expr = Expr {
            kind: Kind::Opaque { is_uniform },
            bits: ty.and_then(|ty| types.bits(ty)).map_or(64, |bits| bits.min(64)),
            is_pointer: ty.is_some_and(|ty| types.space(ty).is_some()),
            inputs: SmallVec::new(),
            block: self.block_of(key),
            node: key.element.is_none().then_some(key.node),
        };
        self.layout.program.exprs.push(expr);
        self.ids.insert(key, id);
        self.undefined.extend(self.is_scalar(key).then_some((id, key)));
        id
    }

    fn type_of(&self, key: Key) -> Option<TypeId> {
        let (module, locals) = (self.facts.module, |function| self.facts.locals(function));
        let ty = match key.node {
            Node::Value(value) => module.type_of(value)?,
            Node::Merge(function, merge) => locals(function).merges[merge].ty?,
            Node::Undefined => return None,
        };
        match (&module.types[ty].kind, key.element) {
            (&TypeKind::Vector { element, .. }, Some(_)) => Some(element),
            (_, element) => element.is_none().then_some(ty),
        }
    }

    fn is_scalar(&self, key: Key) -> bool {
        let kind = self.type_of(key).map(|ty| &self.facts.module.types[ty].kind);
        matches!(kind, Some(TypeKind::Int(..=64) | TypeKind::Pointer(_)))
    }

    /// What `key` is a copy of.
    fn same_as(&self, key: Key) -> Option<Key> {
        let (facts, module) = (self.facts, self.facts.module);
        let Node::Value(value) = key.node else { return None };
        let of = |value, element| Some(Key { node: facts.node(value), element, ..key });
        let index = |value| u32::try_from(module.integer(value)?).ok();
        let is_undefined = |value| matches!(constant(module, value), Some(ConstantKind::Undefined));
        match (value, module.operation(value), key.element) {
            (Value::Constant(_) | Value::Global(_), ..) if key.frame != 0 => Some(Key { frame: 0, ..key }),
            (Value::Global(id), ..) => {
                let global = &module.globals[id];
                of(
                    global
                        .initializer
                        .filter(|_| global.is_alias && global.linkage != Linkage::Replaceable)?,
                    None,
                )
            }
            (Value::Argument(function, at), ..) if !module.functions[function].copied.contains(at) => {
                let (frame, call) = self.layout.frames[key.frame].caller?;
                Some(Key { frame, ..of(module.insts[call].operation.operands[at as usize], key.element)? })
            }
            (_, Some(Operation { op, operands, .. }), element) => match (op, &operands[..]) {
                (Op::ExtractElement, &[vector, at]) => of(vector, Some(index(at)?)),
                (Op::InsertElement, &[vector, new, at]) => {
                    if Some(index(at)?) == element {
                        of(new, None)
                    } else {
                        of(vector, element)
                    }
                }
                // The mask is not known, but a vector with one defined element can only be spread.
                (Op::ShuffleVector, &[first, second]) if is_undefined(second) && element.is_some() => {
                    let insert = module.operation(first).filter(|it| it.op == Op::InsertElement)?;
                    is_undefined(insert.operands[0]).then(|| of(insert.operands[1], None))?
                }
                (Op::Load, _) => of(facts.only_stored(value)?, element),
                (Op::Freeze, _) => None,
                (_, &[first, ..]) if matches!(effect(module, value, 0), Effect::Same) => of(first, element),
                _ => None,
            },
            (_, None, Some(element)) => match constant(module, value)? {
                ConstantKind::Aggregate(items) => of(*items.get(element as usize)?, None),
                _ => None,
            },
            _ => None,
        }
    }

    fn block_of(&self, key: Key) -> usize {
        let (module, frame) = (self.facts.module, &self.layout.frames[key.frame]);
        match key.node {
            Node::Merge(function, merge) => frame.pieces[&self.facts.locals(function).merges[merge].block].0,
            Node::Value(Value::Inst(inst)) if builtin(module, inst).is_none_or(|(_, inputs)| inputs > 0) => {
                let block = module.insts[inst].block;
                let mut calls = frame.calls.range(InstId(module.blocks[block].insts.start)..=inst);
                calls.next_back().map_or(frame.pieces[&block].0, |(_, &(_, after))| after)
            }
            _ => 0,
        }
    }

    fn define(&mut self, id: ExprId, key: Key) -> Option<Definition> {
        let (facts, module, run) = (self.facts, self.facts.module, &self.layout.frames[key.frame]);
        let (function, &Expr { bits, is_pointer, .. }) = (run.function, &self.layout.program.exprs[id]);
        if facts.home(key.node).is_some()
            && let Some(incoming) = facts.locals(function).incoming(module, key.node.term())
        {
            let reached =
                |(from, term)| Some((run.pieces.get(&from)?.1, key.frame, Node::of(function, term)));
            return Some(self.phi(id, key, incoming.into_iter().filter_map(reached).collect()));
        }
        let Node::Value(value) = key.node else { return None };
        let start = |object| Kind::Start(Base::Object(object));
        let leaf = match (value, module.operation(value)) {
            (Value::Inst(call), _) if let Some(&(frame, _)) = run.calls.get(&call) => {
                let result = |&(piece, ret): &(usize, InstId)| {
                    Some((piece, frame, facts.node(*module.insts[ret].operation.operands.first()?)))
                };
                let results = self.layout.frames[frame].returns.iter().map(result).collect::<Option<_>>()?;
                return Some(self.phi(id, key, results));
            }
            (Value::Inst(inst), Some(alloca)) if alloca.op == Op::Alloca => start(Object::Alloca(inst)),
            (_, Some(operation)) => return self.operation(key, value, operation),
            (Value::Global(global), _) if !module.globals[global].is_alias => start(Object::Variable(global)),
            (Value::Argument(_, index), _) if key.frame == 0 && key.element.is_none() => {
                if is_pointer {
                    start(Object::Argument(function, index))
                } else {
                    Kind::Argument(index)
                }
            }
            _ => Kind::Constant(match constant(module, value)? {
                ConstantKind::Int(integer) => *integer as u64 & mask(bits),
                ConstantKind::Integers(items) => *items.get(key.element? as usize)? as u64 & mask(bits),
                ConstantKind::Zero => 0,
                _ => return None,
            }),
        };
        Some((leaf, SmallVec::new()))
    }

    /// `incoming` has each block that leads to the phi, with the frame and the value that come from it.
    fn phi(&mut self, id: ExprId, key: Key, incoming: Vec<(usize, usize, Node)>) -> Definition {
        let Expr { block, bits, is_pointer, .. } = self.layout.program.exprs[id];
        let mut inputs = SmallVec::new();
        for (from, frame, node) in incoming {
            let input = self.expr(Key { frame, node, ..key });
            let source = &mut self.layout.program.exprs[input];
            (source.bits, source.is_pointer) = (bits, is_pointer);
            for edge in self.layout.program.blocks[from].edges.iter_mut().filter(|edge| edge.to == block) {
                edge.copies
                    .extend((edge.copies.last().map(|copy| copy.0) != Some(id)).then_some((id, input)));
            }
            inputs.push(input);
        }
        (Kind::Phi, inputs)
    }

    fn operation(&mut self, key: Key, value: Value, operation: &Operation) -> Option<Definition> {
        use Op::*;
        let (facts, module) = (self.facts, self.facts.module);
        let mut operands = operation.operands.to_vec();
        let kind = match (operation.op, &operation.detail, value) {
            (Or, Detail::Flags { disjoint: true, .. }, _) => Kind::DisjointOr,
            (op @ (Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor), ..) => {
                Kind::Binary(op)
            }
            (ICmp, &Detail::Compare(predicate), _) => Kind::Compare(predicate),
            (op @ (Trunc | ZExt | SExt | PtrToInt | IntToPtr), ..) => Kind::Cast { signed: op == SExt },
            (FpToSi | FpToUi | FCmp, ..) => return self.formula(key, value, operation),
            (Select, ..) => Kind::Select,
            (Freeze, ..) => Kind::Freeze,
            (_, Detail::Offset { offset, strides, .. }, _) => {
                operands = [0]
                    .into_iter()
                    .chain(strides.iter().map(|it| it.0))
                    .map(|at| operands[at as usize])
                    .collect();
                Kind::Offset(*offset, strides.iter().map(|it| it.1).collect())
            }
            (Load, Detail::Memory { volatile: false, atomic: false, .. }, Value::Inst(load)) => {
                let size = module.types[self.type_of(key)?].size;
                let unpacks = |&user: &InstId| matches!(module.insts[user].operation.op, LShr | AShr);
                Kind::Load {
                    offset: size * u64::from(key.element.unwrap_or(0)),
                    space: space_of(module, operands[0])?,
                    is_packed: facts.users(load).iter().any(unpacks),
                }
            }
            (Call, _, Value::Inst(call)) => {
                let (kind, inputs) = builtin(module, call)?;
                operands.truncate(inputs);
                kind
            }
            _ => return None,
        };
        let keys = operands.into_iter().map(|operand| self.operand(key, operand)).collect();
        self.with_inputs(kind, keys)
    }

    /// An operand of the operation that gives `user`.
    fn operand(&self, user: Key, operand: Value) -> Key {
        let module = self.facts.module;
        let is_vector = module.type_of(operand).is_some_and(|ty| module.types.elements(ty).is_some());
        Key { node: self.facts.node(operand), element: user.element.filter(|_| is_vector), ..user }
    }

    fn with_inputs(&mut self, kind: Kind, keys: Vec<Key>) -> Option<Definition> {
        keys.iter().all(|&key| self.is_scalar(key)).then_some(())?;
        Some((kind, keys.into_iter().map(|key| self.expr(key)).collect()))
    }

    /// A conversion or a comparison of floating-point numbers that come from integers and constants.
    fn formula(&mut self, key: Key, value: Value, operation: &Operation) -> Option<Definition> {
        let (mut inputs, mut steps) = (Vec::new(), MAX_NUMBERS);
        let mut number =
            |at: usize| self.number(self.operand(key, operation.operands[at]), &mut inputs, &mut steps);
        let formula = match (operation.op, value) {
            (Op::FCmp, Value::Inst(inst)) => Formula::Compared(
                *self.facts.module.annotations.float_predicates.get(&inst)?,
                [number(0)?, number(1)?],
            ),
            (Op::FCmp, _) => return None,
            (op, _) => Formula::Converted { signed: op == Op::FpToSi, number: number(0)? },
        };
        self.with_inputs(Kind::Float(Box::new(formula)), inputs)
    }

    /// How the `float` or `double` `key` is computed. Adds the integers that it needs to `inputs`.
    fn number(&self, mut key: Key, inputs: &mut Vec<Key>, steps: &mut usize) -> Option<Number> {
        use Op::*;
        let (facts, module) = (self.facts, self.facts.module);
        *steps = steps.checked_sub(1)?;
        while let Some(same) = self.same_as(key) {
            key = same;
        }
        let (Node::Value(value), &TypeKind::Float(bits @ (32 | 64))) =
            (key.node, &module.types[self.type_of(key)?].kind)
        else {
            return None;
        };
        let inst = match value {
            Value::Inst(inst) => inst,
            _ if matches!(constant(module, value)?, ConstantKind::Zero) => return Some(Number::Constant(0)),
            Value::Constant(id) => {
                return Some(Number::Constant(facts.module.annotations.floats.get(&id)?.to_bits()));
            }
            _ => return None,
        };
        if let Some(&(frame, _)) = self.layout.frames[key.frame].calls.get(&inst) {
            let &[(_, ret)] = &self.layout.frames[frame].returns[..] else { return None };
            let result = *module.insts[ret].operation.operands.first()?;
            return self.number(self.operand(Key { frame, ..key }, result), inputs, steps);
        }
        let (operation, index) = (&module.insts[inst].operation, inputs.len());
        if matches!(operation.op, SiToFp | UiToFp | Select) {
            inputs.push(self.operand(key, operation.operands[0]));
        }
        let mut each = |operands: &[Value]| -> Option<Box<[_]>> {
            operands.iter().map(|&operand| self.number(self.operand(key, operand), inputs, steps)).collect()
        };
        let number = match operation.op {
            op @ (SiToFp | UiToFp) => Number::Input { index, signed: op == SiToFp },
            Select => Number::Select(index, each(&operation.operands[1..])?),
            op @ (FNeg | FAdd | FSub | FMul | FDiv | FRem | FpTrunc | FpExt) => {
                Number::Operation(op, each(&operation.operands)?)
            }
            _ => match module.meaning(inst)? {
                Meaning::Float(function) => Number::Call(function, each(arguments(operation))?),
                _ => return None,
            },
        };
        Some(if bits == 32 { Number::Single(Box::new(number)) } else { number })
    }
}
