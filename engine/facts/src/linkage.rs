//! What can be seen from outside the module, and what can be deleted.

use crate::Facts;
use crate::calls::takes_address;
use crate::query::{is_exported, is_lds, is_used_list, parts};
use lds_model::ir::{Linkage, Module, Role, Value};
use lds_model::{FunctionId, GlobalId};
use rustc_hash::FxHashSet;

/// The symbols and constants that `roots` name at any depth, and the roots.
pub(crate) fn named_by(
    module: &Module,
    roots: impl Iterator<Item = Value>,
    through_code: bool,
) -> FxHashSet<Value> {
    let (mut seen, mut work) = (FxHashSet::default(), roots.collect::<Vec<_>>());
    while let Some(value) = work.pop() {
        if !seen.insert(value) {
            continue;
        }
        match value {
            Value::Constant(constant) => work.extend(parts(&module.constants[constant].kind)),
            Value::Global(global) => work.extend(module.globals[global].initializer),
            Value::Function(function) if through_code => work.extend(named_in(module, function)),
            _ => {}
        }
    }
    seen
}

/// The symbols and constants that stand in a function.
fn named_in(module: &Module, function: FunctionId) -> impl Iterator<Item = Value> {
    let function = &module.functions[function];
    let operands = function.inst_ids().flat_map(|inst| &module.insts[inst].operation.operands);
    operands.chain(&function.extras).copied().filter(|&value| match value {
        Value::Constant(constant) => !parts(&module.constants[constant].kind).is_empty(),
        _ => matches!(value, Value::Global(_) | Value::Function(_)),
    })
}

/// The functions that stay even if nothing names them.
fn anchored(module: &Module) -> impl Iterator<Item = Value> {
    let is_anchored = |&id: &FunctionId| {
        let function = &module.functions[id];
        is_exported(function.linkage) || function.role != Role::Callable || function.shares_comdat
    };
    module.function_ids().filter(is_anchored).map(Value::Function)
}

impl Facts<'_> {
    /// Whether no other module needs `function`, and only such functions name it: all of them can be
    /// deleted together.
    pub fn discardable(&self, function: FunctionId) -> bool {
        let module = self.module;
        let kept = self.kept.get_or_init(|| {
            let in_assembly = crate::calls::named_in_assembly(module).into_iter().map(Value::Function);
            named_by(
                module,
                anchored(module).chain(module.global_ids().map(Value::Global)).chain(in_assembly),
                true,
            )
        });
        !kept.contains(&Value::Function(function))
    }

    /// The nearest function that other modules can call, by name or through its address, and that can
    /// lead to `function`.
    pub fn exported_entry(&self, function: FunctionId) -> Option<FunctionId> {
        self.entries.get_or_init(|| self.plain.nearest(self.visible_functions().into_iter()))
            [function.index()]
    }

    /// The nearest graphics or chain entry point that can lead to `function`.
    pub fn shader_reaching(&self, function: FunctionId) -> Option<FunctionId> {
        let shaders = self.module.function_ids().filter(|&id| self.module.functions[id].role == Role::Shader);
        self.shaders.get_or_init(|| self.plain.nearest(shaders))[function.index()]
    }

    /// Each global that code or the host can read and whose initialiser holds the address of an LDS
    /// variable, with that variable. Sorted.
    pub fn readable_holders(&self) -> Vec<(GlobalId, GlobalId)> {
        let module = self.module;
        let mut holders = Vec::new();
        for variable in module.global_ids().filter(|&global| is_lds(&module.globals[global])) {
            holders.extend(self.references.outermost(Value::Global(variable)).iter().filter_map(|at| {
                match at.user {
                    Value::Global(holder) if !is_used_list(&module.globals[holder]) => {
                        Some((holder, variable))
                    }
                    _ => None,
                }
            }));
        }
        if holders.is_empty() {
            return holders;
        }
        let is_visible = |&id: &GlobalId| {
            module.globals[id].linkage != Linkage::Local && !is_used_list(&module.globals[id])
        };
        let in_code = module.function_ids().flat_map(|function| named_in(module, function));
        let readable =
            named_by(module, module.global_ids().filter(is_visible).map(Value::Global).chain(in_code), false);
        holders.retain(|&(holder, _)| readable.contains(&Value::Global(holder)));
        holders.sort_unstable();
        holders.dedup();
        holders
    }

    /// The callable functions that are exported, have an exported alias, or have their address taken by
    /// something that is not dead.
    fn visible_functions(&self) -> Vec<FunctionId> {
        let module = self.module;
        let exported = || module.global_ids().filter(|&global| is_exported(module.globals[global].linkage));
        let live = named_by(module, anchored(module).chain(exported().map(Value::Global)), true);
        let aliases = exported().filter(|&global| module.globals[global].is_alias).map(Value::Global);
        let aliased = named_by(module, aliases, false);
        let is_live = |user| match user {
            Value::Inst(inst) => live.contains(&Value::Function(module.function_of(inst))),
            _ => live.contains(&user),
        };
        let is_visible = |&id: &FunctionId| {
            let (function, value) = (&module.functions[id], Value::Function(id));
            let escapes = || {
                self.references
                    .outermost(value)
                    .iter()
                    .any(|&at| takes_address(module, at) && is_live(at.user))
            };
            function.role == Role::Callable
                && !function.is_declaration()
                && (is_exported(function.linkage) || aliased.contains(&value) || escapes())
        };
        module.function_ids().filter(is_visible).collect()
    }
}
