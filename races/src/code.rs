//! The module in its three forms: to run, to look into, and to point at.

use crate::report::{Place, Role, SourceLine};
use lds_engine::{Listing, Module};
use lds_model::ir::{Op, Value};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use lds_verify::Program;
use lds_verify::observe::Site;

/// A pointer is followed back through at most this many offsets and casts.
const LONGEST_CHAIN: usize = 64;

pub struct Code<'a> {
    pub program: Program,
    pub module: &'a Module,
    pub listing: &'a Listing,
}

impl Code<'_> {
    fn inst(&self, site: Site) -> Option<InstId> {
        self.module.functions.get(site.function as usize)?.inst_ids().nth(site.instruction as usize)
    }

    pub fn place(&self, site: Site, role: Role, label: String, work_item: Option<[u32; 3]>) -> Place {
        let instruction = self.program.instruction(site);
        let span = self.inst(site).and_then(|inst| self.listing.span(inst));
        let line_at = |offset: usize| self.listing.text()[..offset].matches('\n').count() + 1;
        let source = instruction.call.as_ref().or(instruction.source.as_ref()).map(|source| SourceLine {
            directory: source.directory.clone(),
            file: source.file.clone(),
            line: source.line,
            column: source.column,
        });
        Place {
            role,
            label,
            work_item,
            function: self.program.function_name(site).into(),
            instruction: instruction.text.to_string(),
            ir_line: span.as_ref().map(|span| line_at(span.start)),
            source,
            span,
        }
    }

    /// Whether it is a load whose result no instruction names. An optimiser would have deleted one of its own.
    pub fn is_dead_load(&self, site: Site) -> bool {
        let Some(load) = self.inst(site).filter(|&inst| self.module.insts[inst].operation.op == Op::Load)
        else {
            return false;
        };
        let mut insts = self.module.functions[self.module.function_of(load)].inst_ids();
        !insts.any(|inst| self.module.insts[inst].operation.operands.contains(&Value::Inst(load)))
    }

    /// The LDS variable or argument of `kernel` that an access's pointer is visibly computed from.
    pub fn base(&self, site: Site, kernel: &str) -> Option<String> {
        let module = self.module;
        let inner = |&value: &Value| {
            let operation = module.operation(value)?;
            matches!(operation.op, Op::GetElementPtr | Op::AddrSpaceCast).then(|| operation.operands[0])
        };
        let is_kernel = |function: FunctionId| module.functions[function].name == kernel;
        // A store's pointer comes after its value.
        module.insts[self.inst(site)?].operation.operands.iter().rev().find_map(|&operand| {
            let root = std::iter::successors(Some(operand), inner).take(LONGEST_CHAIN).last()?;
            (module.types.space(module.type_of(root)?)? == space::LDS).then_some(())?;
            match root {
                Value::Global(id) if module.globals[id].address.is_none() => {
                    Some(module.globals[id].name.clone())
                }
                Value::Argument(function, index) if is_kernel(function) => Some(format!("argument {index}")),
                _ => None,
            }
        })
    }
}
