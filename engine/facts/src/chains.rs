//! A pointer as a base with the offsets that are added to it.

use crate::query::is_cast;
use lds_model::ir::{Detail, Module, Value};
use smallvec::SmallVec;

/// What a chain of `getelementptr`s and casts adds to its base.
pub(crate) struct Chain {
    pub base: Value,
    pub offset: i128,
    /// Each with its stride, the last one added first.
    pub indices: SmallVec<[(Value, i64); 2]>,
    /// Every step with an index is `inbounds`.
    pub is_inbounds: bool,
}

impl Chain {
    /// Goes back from `pointer` by at most `steps`. In search of a `root`, it goes through aliases and ends there.
    pub fn new(module: &Module, pointer: Value, root: Option<Value>, steps: usize) -> Self {
        let mut chain = Self { base: pointer, offset: 0, indices: SmallVec::new(), is_inbounds: true };
        for _ in 0..steps {
            let before = match chain.base {
                base if Some(base) == root => None,
                Value::Global(id) if root.is_some() && module.globals[id].is_alias => {
                    module.globals[id].initializer
                }
                _ => chain.step(module),
            };
            let Some(before) = before else { break };
            chain.base = before;
        }
        chain
    }

    fn step(&mut self, module: &Module) -> Option<Value> {
        let operation = module.operation(self.base)?;
        if let Detail::Offset { offset, strides, inbounds } = &operation.detail {
            self.offset += i128::from(*offset);
            self.indices
                .extend(strides.iter().map(|&(at, stride)| (operation.operands[at as usize], stride)));
            self.is_inbounds &= *inbounds || strides.is_empty();
        } else if !is_cast(operation.op) {
            return None;
        }
        Some(operation.operands[0])
    }
}
