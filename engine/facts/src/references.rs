//! Who refers to each value.

use crate::lists::{Cells, Lists, cells};
use crate::query::parts;
use lds_model::ir::{ConstantKind, Module, Value};
use lds_model::{ConstantId, FunctionId, GlobalId, InstId};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

/// One place where a value is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reference {
    /// An instruction, a constant, a global (by its initialiser or aliasee) or a function (by its extras).
    pub user: Value,
    pub operand: u32,
}

/// The references to instructions, parameters, globals, functions, and constants that have operands.
pub(crate) struct References<'m> {
    module: &'m Module,
    lists: Lists<Reference>,
    /// For each function, the references to each parameter. Few are asked for.
    parameters: OnceCell<Cells<Lists<Reference>>>,
}

impl<'m> References<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut pairs = Vec::with_capacity(2 * module.insts.len());
        let mut add = |user: Value, operands: &[Value]| {
            for (operand, &value) in (0..).zip(operands) {
                pairs.extend(key(module, value).map(|key| (key as u32, Reference { user, operand })));
            }
        };
        for (index, inst) in module.insts.iter().enumerate() {
            add(Value::Inst(InstId::new(index)), &inst.operation.operands);
        }
        for (index, constant) in module.constants.iter().enumerate() {
            add(Value::Constant(ConstantId::new(index)), parts(&constant.kind));
        }
        for (index, global) in module.globals.iter().enumerate() {
            add(Value::Global(GlobalId::new(index)), global.initializer.as_slice());
        }
        for (index, function) in module.functions.iter().enumerate() {
            add(Value::Function(FunctionId::new(index)), &function.extras);
        }
        Self { module, lists: Lists::new(keys(module), &pairs), parameters: OnceCell::new() }
    }

    /// The places that name `value` itself.
    pub fn direct(&self, value: Value) -> &[Reference] {
        match value {
            Value::Argument(function, index) => &self.to_parameters(function)[index as usize],
            _ => key(self.module, value).map_or(&[], |key| &self.lists[key]),
        }
    }

    fn to_parameters(&self, id: FunctionId) -> &Lists<Reference> {
        self.parameters.get_or_init(|| cells(self.module.functions.len()))[id.index()].get_or_init(|| {
            let (function, mut pairs) = (&self.module.functions[id], Vec::new());
            for inst in function.inst_ids() {
                for (operand, &value) in (0..).zip(&self.module.insts[inst].operation.operands) {
                    if let Value::Argument(_, index) = value {
                        pairs.push((index, Reference { user: Value::Inst(inst), operand }));
                    }
                }
            }
            Box::new(Lists::new(function.parameters.len(), &pairs))
        })
    }

    /// The instructions, initialisers and functions that hold `value`, through constants and aliases.
    pub fn outermost(&self, value: Value) -> Vec<Reference> {
        let (mut found, mut work, mut seen) = (Vec::new(), vec![value], FxHashSet::default());
        while let Some(value) = work.pop() {
            for &reference in self.direct(value) {
                let transparent = match reference.user {
                    Value::Global(global) => self.module.globals[global].is_alias,
                    user => matches!(user, Value::Constant(_)),
                };
                if !transparent {
                    found.push(reference);
                } else if seen.insert(reference.user) {
                    work.push(reference.user);
                }
            }
        }
        found.sort_unstable();
        found
    }
}

fn keys(module: &Module) -> usize {
    module.insts.len() + module.constants.len() + module.globals.len() + module.functions.len()
}

fn key(module: &Module, value: Value) -> Option<usize> {
    let constants = module.insts.len();
    let globals = constants + module.constants.len();
    match value {
        Value::Inst(inst) => Some(inst.index()),
        Value::Constant(constant) => match module.constants[constant].kind {
            ConstantKind::Int(_) | ConstantKind::Zero | ConstantKind::Undefined => None,
            _ => Some(constants + constant.index()),
        },
        Value::Global(global) => Some(globals + global.index()),
        Value::Function(function) => Some(globals + module.globals.len() + function.index()),
        _ => None,
    }
}

/// The instructions that use each instruction, once per operand.
pub(crate) fn inst_users(module: &Module) -> Lists<InstId> {
    let mut pairs = Vec::new();
    for (user, inst) in module.insts.iter().enumerate() {
        for operand in &inst.operation.operands {
            if let Value::Inst(used) = operand {
                pairs.push((used.0, InstId::new(user)));
            }
        }
    }
    Lists::new(module.insts.len(), &pairs)
}
