//! Edits of single instructions.

use super::Emitter;
use super::blocks::is_fixed_alloca;
use super::error::{Result, alignment, describe, unsupported};
use super::terms::Cursor;
use crate::raw::{FUNCTION, Opcode, Val, attribute_kind};
use crate::read::GROUP_SHAPE;
use lds_model::plan::{Edit, Point};
use lds_model::{BlockId, InstId, TermId};

impl Emitter<'_> {
    pub(super) fn set_attributes(&self) {
        for edit in &self.plan.edits {
            match edit {
                Edit::Attribute { function, name, value } => self
                    .function(*function)
                    .add_attribute(FUNCTION, self.context.string_attribute(name, value)),
                Edit::GroupShape { kernel, shape } => {
                    let node = self.context.node(&shape.map(|extent| self.context.number(extent.into())));
                    self.function(*kernel).attach(self.context.kind(GROUP_SHAPE), node)
                }
                _ => {}
            }
        }
    }

    /// All new code goes before an instruction of the input, so making it in program order keeps it so.
    pub(super) fn edit_instructions(&mut self) -> Result {
        let mut edits: Vec<_> =
            self.plan.edits.iter().filter_map(|edit| Some((position(edit)?, edit))).collect();
        edits.sort_by_key(|&(position, _)| position);
        edits.into_iter().try_for_each(|(_, edit)| self.edit(edit))
    }

    fn edit(&mut self, edit: &Edit) -> Result {
        match *edit {
            Edit::Insert { at, ref code } => {
                let mut cursor = self.cursor(at)?;
                self.steps(code, &mut cursor)
            }
            Edit::Replace { inst, with } => {
                let mut cursor = self.cursor(Point::Before(inst))?;
                let value = self.term(with, &mut cursor)?;
                self.note_redirection(self.function(cursor.function), value);
                self.pending.replace(self.handles.insts[inst.index()], Some(value))
            }
            Edit::Remove { inst } => self.pending.replace(self.handles.insts[inst.index()], None),
            Edit::Operand { inst, index, with } => self.set_operand(inst, index, with),
            Edit::Align { inst, index, align } => {
                self.set_align(self.handles.insts[inst.index()], index, align)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn cursor(&mut self, point: Point) -> Result<Cursor> {
        let (inst, skip) = match point {
            Point::Entry(function) => return Ok(Cursor::new(function, self.entry(function)?)),
            Point::Before(inst) => (inst, 0),
            Point::After(inst) => (inst, 1),
        };
        let (block, function) = (self.module.insts[inst].block, self.module.function_of(inst));
        // Entry code, and terms computed on entry, must come before this code.
        self.entry(function)?;
        let is_entry = block == BlockId(self.module.functions[function].blocks.start);
        let leads = |inst: Val| {
            matches!(inst.opcode(), Opcode::LLVMPHI | Opcode::LLVMLandingPad)
                || is_entry && is_fixed_alloca(inst)
        };
        let rest = &self.handles.insts[inst.index() + skip..self.module.blocks[block].insts.end as usize];
        match rest.iter().find(|&&inst| !leads(inst)) {
            Some(&before) => Ok(Cursor::new(function, before)),
            None => unsupported(format!("code after {}", describe(self.handles.insts[inst.index()]))),
        }
    }

    fn set_operand(&mut self, id: InstId, index: u32, with: TermId) -> Result {
        let inst = self.handles.insts[id.index()];
        let is_branch = matches!(inst.opcode(), Opcode::LLVMBr | Opcode::LLVMSwitch);
        if index >= inst.operand_count() as u32
            || is_branch && index > 0
            || !inst.operand(index).ty().is_sized()
        {
            return unsupported(format!("operand {index} of {}", describe(inst)));
        }
        let mut cursor = self.cursor(Point::Before(id))?;
        let old = inst.operand(index);
        self.pending.maybe_unused(old);
        if inst.is(Opcode::LLVMPHI) {
            cursor.before = inst.incoming_block(index).last();
        }
        let value = self.term(with, &mut cursor)?;
        self.note_redirection(inst.function(), value);
        if value.ty() == old.ty() {
            return inst.set_use(index, |_| Ok(value));
        }
        if value.ty().is_pointer() && self.set_address(inst, index, value) {
            return Ok(());
        }
        unsupported(format!("{} as operand {index} of {}", value.ty().print(), describe(inst)))
    }

    fn set_align(&self, inst: Val, index: u32, align: u64) -> Result {
        use Opcode::*;
        let bytes = alignment(align)?;
        match inst.opcode() {
            LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMAlloca => inst.set_align(bytes),
            LLVMCall if index < inst.argument_count() => {
                inst.add_attribute(index + 1, self.context.attribute(attribute_kind("align"), align));
            }
            _ => return unsupported(format!("an alignment for {}", describe(inst))),
        }
        Ok(())
    }
}

fn position(edit: &Edit) -> Option<(Option<InstId>, u8)> {
    match *edit {
        Edit::Insert { at: Point::Entry(_), .. } => Some((None, 0)),
        Edit::Insert { at: Point::Before(inst), .. } => Some((Some(inst), 0)),
        Edit::Operand { inst, .. } | Edit::Align { inst, .. } => Some((Some(inst), 1)),
        Edit::Replace { inst, .. } | Edit::Remove { inst } => Some((Some(inst), 2)),
        Edit::Insert { at: Point::After(inst), .. } => Some((Some(inst), 3)),
        Edit::Uses { .. }
        | Edit::Attribute { .. }
        | Edit::GroupShape { .. }
        | Edit::Moved { .. }
        | Edit::Uninitialise { .. }
        | Edit::Unbound { .. }
        | Edit::Rearranged { .. }
        | Edit::Declare(_) => None,
    }
}
