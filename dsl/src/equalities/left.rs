//! The left side of an `equal`: the types that it can have in a module, and its value.

use super::machine::{FLAT, LDS, Op, Ty, Word, is_castable};
use crate::builtins::OPERATIONS;
use crate::checked::{Constraint, Equality, LocalId, Pattern, PatternKind, Type};
use crate::source::Span;

/// The types that are tried. The first counterexample is shown, so the usual ones come first.
#[rustfmt::skip]
const TYPES: &[Ty] = &[
    Ty::Int(32), Ty::Int(64), Ty::Int(16), Ty::Int(8),
    Ty::Pointer(LDS), Ty::Pointer(1), Ty::Pointer(FLAT), Ty::Pointer(4), Ty::Pointer(5),
    Ty::Float(32), Ty::Float(64), Ty::Float(16),
    Ty::Int(1), Ty::Int(128), Ty::Int(24), Ty::Int(4), Ty::Int(3), Ty::Int(2),
    Ty::Vector { lanes: 2, width: 16 }, Ty::Vector { lanes: 2, width: 32 }, Ty::Vector { lanes: 2, width: 8 },
];
const MAX_NODES: usize = 256;
/// The most types given to nodes while looking for typings.
const MAX_CHOICES: usize = 20_000;

/// A pattern, with each operation before its operands.
pub struct Left {
    pub nodes: Vec<Node>,
    pub inputs: Vec<Input>,
}

pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
    /// The operation that takes it, that one's node, and which operand it is.
    user: Option<(Op, usize, usize)>,
    constraint: Option<Ty>,
}

pub enum NodeKind {
    Int(i64),
    /// An index into the inputs.
    Input(usize),
    Operation(Op, Vec<usize>),
}

/// A name or a `_`: something that a trial gives a value.
pub struct Input {
    pub local: Option<LocalId>,
    pub role: Role,
    /// Where it first stands.
    pub node: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    Constant,
    Variable,
    Function,
}

/// What a trial gives an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Given {
    pub bits: u128,
    /// The module spells it as a constant.
    pub is_constant: bool,
    /// The first input that is the same value of the IR, which may be itself.
    pub identity: usize,
    /// Of a variable.
    pub size: i64,
    pub align: i64,
}

impl Left {
    /// `None` if the pattern is too large to test.
    pub fn of(equality: &Equality) -> Option<Left> {
        let mut left = Left { nodes: Vec::new(), inputs: Vec::new() };
        left.add(equality, &equality.pattern, None)?;
        Some(left)
    }

    fn add(
        &mut self,
        equality: &Equality,
        pattern: &Pattern,
        user: Option<(Op, usize, usize)>,
    ) -> Option<usize> {
        let (node, span) = (Some(self.nodes.len()).filter(|&node| node < MAX_NODES)?, pattern.span);
        self.nodes.push(Node { kind: NodeKind::Int(0), span, user, constraint: None });
        self.nodes[node].kind = match &pattern.kind {
            &PatternKind::Int(value) => NodeKind::Int(value),
            PatternKind::Any => self.input(Input { local: None, role: Role::Value, node }),
            PatternKind::Bind(local, constraint) => {
                if let &Some(Constraint::Type(scalar)) = constraint {
                    self.nodes[node].constraint = Some(scalar.into());
                }
                let role = match equality.locals[*local].ty {
                    Type::Int => Role::Constant,
                    Type::Lds => Role::Variable,
                    Type::Function | Type::Kernel => Role::Function,
                    _ => Role::Value,
                };
                self.input(Input { local: Some(*local), role, node })
            }
            PatternKind::Operation { op, operands, .. } => {
                let &(name, arity, _) = OPERATIONS.iter().find(|row| Some(row.0) == op.as_deref())?;
                let (op, any) = (name.parse().ok()?, vec![Pattern { kind: PatternKind::Any, span }; arity?]);
                let operands = operands.as_ref().unwrap_or(&any).iter().enumerate();
                let operands =
                    operands.map(|(place, operand)| self.add(equality, operand, Some((op, node, place))));
                NodeKind::Operation(op, operands.collect::<Option<_>>()?)
            }
        };
        Some(node)
    }

    fn input(&mut self, input: Input) -> NodeKind {
        let known = self.inputs.iter().position(|known| known.local.is_some() && known.local == input.local);
        NodeKind::Input(known.unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        }))
    }

    /// The ways to give each node a type, and whether those are all.
    pub fn typings(&self) -> (Vec<Vec<Ty>>, bool) {
        let (mut found, mut choices) = (Vec::new(), MAX_CHOICES);
        let is_whole = self.extend(&mut Vec::new(), &mut found, &mut choices).is_some();
        (found, is_whole)
    }

    fn extend(&self, types: &mut Vec<Ty>, found: &mut Vec<Vec<Ty>>, choices: &mut usize) -> Option<()> {
        let Some(node) = self.nodes.get(types.len()) else {
            found.push(types.clone());
            return Some(());
        };
        for &ty in TYPES {
            let suits_user = node.user.is_none_or(|(op, user, place)| takes(op, types[user], place, ty));
            if suits_user && self.can_have(node, ty, types) {
                *choices = choices.checked_sub(1)?;
                types.push(ty);
                self.extend(types, found, choices)?;
                types.pop();
            }
        }
        Some(())
    }

    fn can_have(&self, node: &Node, ty: Ty, earlier: &[Ty]) -> bool {
        // The engine reads no wider constants.
        let holds_constants = matches!(ty, Ty::Int(..=64));
        let suits = match node.kind {
            NodeKind::Int(value) => holds_constants && fits(value, ty.bits()),
            NodeKind::Operation(op, _) => gives(op, ty),
            NodeKind::Input(input) => {
                let Input { role, node: first, .. } = self.inputs[input];
                earlier.get(first).is_none_or(|&known| known == ty)
                    && match role {
                        Role::Value => true,
                        Role::Constant => holds_constants,
                        Role::Variable => ty == Ty::Pointer(LDS),
                        Role::Function => ty == Ty::Pointer(FLAT),
                    }
            }
        };
        suits && node.constraint.is_none_or(|wanted| wanted == ty)
    }

    /// The value of a node. `None` if constants alone make an operation undefined, which no compiler leaves
    /// in a module.
    pub fn value(&self, node: usize, types: &[Ty], given: &[Given]) -> Option<Word> {
        let ty = types[node];
        let (op, operands) = match &self.nodes[node].kind {
            &NodeKind::Int(value) => return Some(Word { ty, bits: Ok(ty.wrap(value as u128)) }),
            &NodeKind::Input(input) => return Some(Word { ty, bits: Ok(given[input].bits) }),
            NodeKind::Operation(op, operands) => (*op, operands),
        };
        let mut words = [Word { ty, bits: Ok(0) }; 3];
        for (word, &operand) in words.iter_mut().zip(operands) {
            *word = self.value(operand, types, given)?;
        }
        let words = &mut words[..operands.len()];
        let result = op.apply(ty, words)?;
        if result.bits.is_err() && op != Op::Select && self.is_constant(*operands.last()?, given) {
            if !self.is_constant(operands[0], given) {
                words[0].bits = Ok(0);
            }
            op.apply(ty, words)?.bits.ok()?;
        }
        Some(result)
    }

    fn is_constant(&self, node: usize, given: &[Given]) -> bool {
        match self.nodes[node].kind {
            NodeKind::Int(_) => true,
            NodeKind::Input(input) => given[input].is_constant,
            NodeKind::Operation(..) => false,
        }
    }
}

/// So many bits hold the value, as signed or as unsigned.
pub fn fits(value: i64, bits: u32) -> bool {
    bits >= 64 || (-(1 << (bits - 1))..1i128 << bits).contains(&value.into())
}

fn gives(op: Op, result: Ty) -> bool {
    match op {
        Op::Select | Op::BitCast => true,
        Op::Offset | Op::Cast | Op::IntToPtr => matches!(result, Ty::Pointer(_)),
        Op::PtrToInt => matches!(result, Ty::Int(_)),
        _ => result.integers().is_some(),
    }
}

/// With this result, the operand at `place` can have the type `operand`.
fn takes(op: Op, result: Ty, place: usize, operand: Ty) -> bool {
    let widens =
        |from: Ty, to: Ty| from.integers().zip(to.integers()).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1);
    match (op, place) {
        (Op::Select, 0) => operand == Ty::Int(1),
        (Op::Offset, 1) => operand == Ty::Int(result.bits()),
        (Op::ZExt | Op::SExt, _) => widens(operand, result),
        (Op::Trunc, _) => widens(result, operand),
        (Op::Cast, _) => {
            matches!((operand, result), (Ty::Pointer(from), Ty::Pointer(to)) if is_castable(from, to))
        }
        (Op::PtrToInt, _) => matches!(operand, Ty::Pointer(_)),
        (Op::IntToPtr, _) => matches!(operand, Ty::Int(_)),
        (Op::BitCast, _) => operand.has_the_bits_of(result),
        _ => operand == result,
    }
}
