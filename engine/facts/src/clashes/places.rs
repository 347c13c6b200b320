//! Which accesses of a variable touch the same bytes, for one work-item.

use crate::locals::Term;
use crate::query::constant;
use crate::{Access, Address, Facts, Object};
use lds_model::intrinsics::Meaning;
use lds_model::ir::{ConstantKind, Op, Role, Value};
use lds_model::{FunctionId, GlobalId, TypeId};

/// An index is spelled out to about this length.
const MAX_TOKENS: usize = 64;
/// So many accesses before a read are searched for the write that supplies it.
const MAX_CANDIDATES: usize = 256;
/// So many groups of writes are told apart.
const MAX_GROUPS: usize = 16;

/// How the writes of a variable hide earlier ones. Both lists have an item for each access.
pub(super) struct Overwrites {
    /// A write that dominates the read, and by which the same work-item fills all the bytes that it reads.
    pub suppliers: Vec<Option<usize>>,
    /// Whenever a work-item makes one of a group's writes, it fills the same bytes.
    pub groups: Vec<Option<usize>>,
}

/// A piece of an address in prefix notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    Index {
        signed: bool,
        stride: i64,
    },
    Operation(Op, TypeId),
    /// The work-item's or work-group's id, by its intrinsic.
    Id(FunctionId),
    /// An integer constant or a kernel's argument.
    Fixed(Value),
    /// A value that may be another when it is next computed.
    Changing(Term),
}

/// The bytes of an access with an exact address.
#[derive(PartialEq, Eq)]
struct Place {
    indices: Vec<Token>,
    bytes: std::ops::Range<i128>,
}

impl Overwrites {
    pub fn new(facts: &Facts, variable: GlobalId) -> Self {
        let (list, addressed) =
            (&facts.traced(Object::Variable(variable)).list, facts.accesses(Object::Variable(variable)));
        let place = |access| Place::of(facts, &addressed.list[addressed.position(access)?]);
        let places: Vec<_> = list.iter().map(place).collect();
        let size = facts.module.types[facts.module.globals[variable].ty].size;
        let supplies = |write: usize, read: usize| {
            let holds = match (&places[write], &places[read]) {
                (Some(outer), _) if outer.is_whole(size) => true,
                (Some(outer), Some(inner)) => outer.holds(inner),
                _ => false,
            };
            fills(&list[write])
                && (holds || has_same_pointer(facts, &list[write], &list[read]))
                && facts.dominates(list[write].inst, list[read].inst)
        };
        let supplier = |read: usize| {
            let mut candidates = (0..read).rev().take(MAX_CANDIDATES);
            list[read].reads.then(|| candidates.find(|&write| supplies(write, read))).flatten()
        };
        // Bytes that no work-item writes would have to keep an initial value.
        let is_blank = facts.module.globals[variable]
            .initializer
            .is_none_or(|value| matches!(constant(facts.module, value), Some(ConstantKind::Undefined)));
        let mut known = Vec::new();
        let groups = list.iter().zip(&places).map(|(access, place)| {
            let place = place.as_ref().filter(|place| is_blank && fills(access) && place.is_fixed())?;
            if known.len() < MAX_GROUPS && !known.contains(&place) {
                known.push(place);
            }
            known.iter().position(|&old| old == place)
        });
        Self { groups: groups.collect(), suppliers: (0..list.len()).map(supplier).collect() }
    }
}

/// Whether the access certainly replaces all of its bytes.
fn fills(access: &Access) -> bool {
    access.writes && !access.reads && !access.dma && access.exclusive && access.size.is_some()
}

/// A value that dominates a write cannot be computed anew between it and a read that the write dominates.
fn has_same_pointer(facts: &Facts, write: &Access, read: &Access) -> bool {
    let pointer =
        |access: &Access| facts.module.insts[access.inst].operation.operands[access.operand as usize];
    pointer(write) == pointer(read) && read.size.is_some() && read.size <= write.size
}

impl Place {
    fn of(facts: &Facts, access: &Access) -> Option<Self> {
        let Address { offset, indices } = access.address.as_ref()?;
        let (start, mut tokens) = (i128::from(*offset), Vec::new());
        for index in indices {
            tokens.push(Token::Index { signed: index.signed, stride: index.stride });
            spell(facts, facts.module.function_of(access.inst), index.value, &mut tokens)?;
        }
        Some(Self { indices: tokens, bytes: start..start + i128::from(access.size?) })
    }

    /// Whether it is all of a variable of `size` bytes. One of no bytes is dynamic, and has no known end.
    fn is_whole(&self, size: u64) -> bool {
        size > 0 && self.indices.is_empty() && self.bytes == (0..size.into())
    }

    fn holds(&self, inner: &Self) -> bool {
        self.indices == inner.indices
            && self.bytes.start <= inner.bytes.start
            && inner.bytes.end <= self.bytes.end
    }

    /// Whether it stays the same for a work-item throughout the kernel.
    fn is_fixed(&self) -> bool {
        !self.indices.iter().any(|token| matches!(token, Token::Changing(_)))
    }
}

/// Adds how `value` is computed to `tokens`. Fails if it is undefined.
fn spell(facts: &Facts, function: FunctionId, value: Value, tokens: &mut Vec<Token>) -> Option<()> {
    use Op::*;
    let (module, mut work) = (facts.module, vec![value]);
    while let Some(value) = work.pop() {
        let term = facts.locals(function).resolve(value);
        tokens.push(match term {
            Term::Undefined => return None,
            Term::Value(value) if constant(module, value).is_some() => {
                module.integer(value).map(|_| Token::Fixed(value))?
            }
            Term::Value(value @ Value::Argument(..)) if module.functions[function].role == Role::Kernel => {
                Token::Fixed(value)
            }
            Term::Value(Value::Inst(inst)) if tokens.len() < MAX_TOKENS => {
                let operation = &module.insts[inst].operation;
                let is_id = |meaning| matches!(meaning, Meaning::WorkItemId(_) | Meaning::GroupId(_));
                match operation.op {
                    Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor
                    | Trunc | ZExt | SExt => {
                        work.extend(&operation.operands);
                        Token::Operation(operation.op, module.insts[inst].ty)
                    }
                    _ if module.meaning(inst).is_some_and(is_id) => Token::Id(module.callee(inst)?),
                    _ => Token::Changing(term),
                }
            }
            _ => Token::Changing(term),
        });
    }
    Some(())
}
