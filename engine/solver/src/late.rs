//! Evaluation of expressions over a layout.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Frame, KernelId, Late, LateId, LateOp, Problem, VariableId};

impl LateOp {
    /// The result, or `None` on overflow, division by zero or a shift outside 0 to 63.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let shift = || u32::try_from(b).ok().filter(|&bits| bits < i64::BITS);
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b),
            Self::Rem => a.checked_rem(b),
            Self::Shl => i64::try_from(i128::from(a) << shift()?).ok(),
            Self::Shr => Some(a >> shift()?),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Eq => Some((a == b).into()),
            Self::Ne => Some((a != b).into()),
            Self::Lt => Some((a < b).into()),
            Self::Le => Some((a <= b).into()),
            Self::Gt => Some((a > b).into()),
            Self::Ge => Some((a >= b).into()),
        }
    }
}

impl Frame {
    /// Where `variable` is, if it is in this frame.
    pub fn address(&self, variable: VariableId) -> Option<u64> {
        let found = self.addresses.binary_search_by_key(&variable, |entry| entry.0).ok()?;
        Some(self.addresses[found].1)
    }
}

impl Problem {
    /// The value of one expression; `None` if its arithmetic fails or it names an absent variable.
    pub fn evaluate(&self, late: LateId, frames: &[Frame]) -> Option<i64> {
        Program::new(&self.late, late).run(|kernel, variable| read(frames, kernel, variable))
    }

    /// The value of every expression, by [`LateId`].
    pub fn evaluate_all(&self, frames: &[Frame]) -> Vec<Option<i64>> {
        values(&self.late, |kernel, variable| read(frames, kernel, variable))
    }
}

fn read(frames: &[Frame], kernel: KernelId, variable: Option<VariableId>) -> Option<u64> {
    let frame = frames.get(kernel as usize)?;
    variable.map_or(Some(frame.size), |variable| frame.address(variable))
}

/// One expression, cut out of the shared list: operands first, the root last.
pub(crate) struct Program(Vec<Late>);

impl Program {
    pub fn new(all: &[Late], root: LateId) -> Self {
        let mut needed = FxHashSet::from_iter([root]);
        let mut order = vec![root];
        let mut next = 0;
        while let Some(&id) = order.get(next) {
            order.extend(operands(&all[id as usize]).into_iter().filter(|&operand| needed.insert(operand)));
            next += 1;
        }
        order.sort_unstable();
        let local: FxHashMap<LateId, LateId> = order.iter().copied().zip(0..).collect();
        let list = |ids: &[LateId]| ids.iter().map(|id| local[id]).collect();
        let renumber = |&id: &LateId| match &all[id as usize] {
            Late::Binary(op, a, b) => Late::Binary(*op, local[a], local[b]),
            Late::Fold(op, ids) => Late::Fold(*op, list(ids)),
            Late::Distinct(ids) => Late::Distinct(list(ids)),
            Late::If(test, yes, no) => Late::If(local[test], local[yes], local[no]),
            leaf => leaf.clone(),
        };
        Self(order.iter().map(renumber).collect())
    }

    /// What it reads: a variable's address in a kernel, or with no variable the frame's size.
    pub fn inputs(&self) -> impl Iterator<Item = (KernelId, Option<VariableId>)> {
        self.0.iter().filter_map(|node| match *node {
            Late::Address(variable, kernel) => Some((kernel, Some(variable))),
            Late::Bytes(kernel) => Some((kernel, None)),
            _ => None,
        })
    }

    pub fn steps(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn run(&self, read: impl Fn(KernelId, Option<VariableId>) -> Option<u64>) -> Option<i64> {
        values(&self.0, read).pop().flatten()
    }

    pub fn holds(&self, read: impl Fn(KernelId, Option<VariableId>) -> Option<u64>) -> bool {
        self.run(read).is_some_and(|value| value != 0)
    }
}

fn operands(node: &Late) -> Vec<LateId> {
    match node {
        Late::Int(_) | Late::Address(..) | Late::Bytes(_) => Vec::new(),
        Late::Binary(_, a, b) => vec![*a, *b],
        Late::Fold(_, ids) | Late::Distinct(ids) => ids.clone(),
        Late::If(test, yes, no) => vec![*test, *yes, *no],
    }
}

fn values(nodes: &[Late], read: impl Fn(KernelId, Option<VariableId>) -> Option<u64>) -> Vec<Option<i64>> {
    let mut done = Vec::with_capacity(nodes.len());
    for node in nodes {
        done.push(value(node, &done, &read));
    }
    done
}

fn value(
    node: &Late,
    done: &[Option<i64>],
    read: impl Fn(KernelId, Option<VariableId>) -> Option<u64>,
) -> Option<i64> {
    let get = |id: &LateId| done[*id as usize];
    match node {
        Late::Int(value) => Some(*value),
        Late::Address(variable, kernel) => read(*kernel, Some(*variable))?.try_into().ok(),
        Late::Bytes(kernel) => read(*kernel, None)?.try_into().ok(),
        Late::Binary(op, a, b) => op.apply(get(a)?, get(b)?),
        Late::Fold(op, ids) => ids.iter().map(get).reduce(|a, b| op.apply(a?, b?))?,
        Late::Distinct(ids) => {
            let mut all = ids.iter().map(get).collect::<Option<Vec<_>>>()?;
            all.sort_unstable();
            all.dedup();
            all.len().try_into().ok()
        }
        Late::If(test, yes, no) => get(if get(test)? != 0 { yes } else { no }),
    }
}
