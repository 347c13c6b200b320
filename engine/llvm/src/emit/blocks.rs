//! Places for new code, and new control flow.

use super::Emitter;
use super::error::{Result, unsupported};
use super::terms::Cursor;
use crate::raw::{Blk, IntPredicate, Kind, Opcode, Val};
use lds_model::plan::Step;
use lds_model::{FunctionId, TermId};
use std::ffi::CStr;

impl Emitter<'_> {
    /// The placeholder before which a function's entry code goes. The static allocas move above it, so
    /// that they stay in the entry block whatever is split.
    pub(super) fn entry(&mut self, function: FunctionId) -> Result<Val> {
        if let Some(&placeholder) = self.entries.get(&function) {
            return Ok(placeholder);
        }
        let Some(block) = self.function(function).first_block() else {
            return unsupported(format!(
                "code in `{}`, which has no body",
                self.module.functions[function].name
            ));
        };
        let rest: Vec<Val> = block.insts().skip_while(|&inst| is_fixed_alloca(inst)).collect();
        self.builder.before(rest[0]);
        let placeholder = self.builder.freeze(self.context.int(1).poison());
        placeholder.set_debug_location(None);
        self.builder.before(placeholder);
        rest.into_iter().filter(|&inst| is_fixed_alloca(inst)).for_each(|alloca| self.builder.adopt(alloca));
        self.entries.insert(function, placeholder);
        Ok(placeholder)
    }

    /// Erases the placeholders, and links the blocks in the order in which the parser would, so that the
    /// printed lists of predecessors are the same after a second run.
    pub(super) fn close_entries(&mut self) {
        for (function, placeholder) in std::mem::take(&mut self.entries) {
            placeholder.erase();
            for jump in self.function(function).blocks().map(Blk::last) {
                (0..jump.successor_count())
                    .for_each(|index| jump.set_successor(index, jump.successor(index)));
            }
        }
    }

    pub(super) fn steps(&mut self, steps: &[Step], cursor: &mut Cursor) -> Result {
        steps.iter().try_for_each(|step| match step {
            Step::Compute(term) => self.term(*term, cursor).map(drop),
            Step::If { condition, then, otherwise } => self.branch(*condition, [then, otherwise], cursor),
            Step::Loop { counter, start, end, step, body } => {
                self.repeat(*counter, [*start, *end, *step], body, cursor)
            }
        })
    }

    fn branch(&mut self, condition: TermId, arms: [&[Step]; 2], cursor: &mut Cursor) -> Result {
        let condition = self.term(condition, cursor)?;
        let (head, join) = self.split(cursor)?;
        let add = |steps: &[Step], name| (!steps.is_empty()).then(|| self.block_into(join, name));
        let blocks = [add(arms[0], c"lds.then"), add(arms[1], c"lds.else")];
        self.builder.at_end(head);
        self.builder.branch(condition, blocks[0].unwrap_or(join), blocks[1].unwrap_or(join));
        for (block, steps) in blocks.into_iter().zip(arms) {
            if let Some(block) = block {
                cursor.nested(block.last(), |cursor| self.steps(steps, cursor))?;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, counter: TermId, bounds: [TermId; 3], body: &[Step], cursor: &mut Cursor) -> Result {
        let [start, end, step] =
            [self.term(bounds[0], cursor)?, self.term(bounds[1], cursor)?, self.term(bounds[2], cursor)?];
        let ty = start.ty();
        if !ty.is_integer() || end.ty() != ty || step.ty() != ty {
            return unsupported("a loop whose bounds are not integers of one type");
        }
        let (head, join) = self.split(cursor)?;
        let (builder, block) = (self.builder, self.context.block_before(join, c"lds.loop"));
        builder.at_end(head);
        builder.branch(builder.compare(IntPredicate::LLVMIntULT, start, end), block, join);
        builder.at_end(block);
        let index = builder.phi(ty);
        let next = builder.binary(Opcode::LLVMAdd, index, step);
        let limit = end.unsigned().zip(step.unsigned()).and_then(|(end, step)| end.checked_add(step));
        let (low, high) = match limit {
            Some(limit) if limit.checked_shr(ty.bits()).unwrap_or(0) == 0 => (next, end),
            // The counter could wrap, but the distance to the end cannot.
            _ => (step, builder.binary(Opcode::LLVMSub, end, index)),
        };
        builder.branch(builder.compare(IntPredicate::LLVMIntULT, low, high), block, join);
        index.add_incoming(start, head);
        index.add_incoming(next, block);
        cursor.nested(next, |cursor| {
            cursor.bind(self.canonical[counter.index()], index);
            self.steps(body, cursor)
        })
    }

    /// A new block that only goes on to `next`.
    fn block_into(&self, next: Blk, name: &CStr) -> Blk {
        let block = self.context.block_before(next, name);
        self.builder.at_end(block);
        self.builder.jump(next);
        block
    }

    /// Moves what precedes the cursor into a new block without a terminator. The old block keeps its
    /// successors, so their phis stay right.
    fn split(&mut self, cursor: &Cursor) -> Result<(Blk, Blk)> {
        self.entry(cursor.function)?;
        let tail = cursor.before.block();
        let head = self.context.block_before(tail, c"");
        head.value().take_name(tail.value());
        tail.value().set_name(b"lds.join");
        self.builder.at_end(head);
        while let Some(inst) = tail.first().filter(|&inst| inst != cursor.before) {
            self.builder.adopt(inst);
        }
        for user in tail
            .value()
            .users()
            .filter(|user| user.kind() != Kind::LLVMBlockAddressValueKind)
            .collect::<Vec<_>>()
        {
            user.replace_operand(tail.value(), head.value());
        }
        if let Some(address) = tail.address() {
            address.replace_uses(tail.function().block_address(head));
        }
        Ok((head, tail))
    }
}

/// In the entry block, such an alloca is part of the stack frame.
pub fn is_fixed_alloca(inst: Val) -> bool {
    inst.is(Opcode::LLVMAlloca) && inst.operand(0).integer().is_some()
}
