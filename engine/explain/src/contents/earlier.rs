//! Reads the frames of a module that is lowered already, by LLVM or by lds-opt.
//!
//! LLVM replaces variables with the fields of structs. A name survives only on the instruction that
//! looks the variable up in the table.

use super::variable::Variable;
use itertools::Itertools;
use lds_facts::PATH_ENDS;
use lds_llvm::Listing;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{ConstantKind, Detail, Module, Op, Value};
use lds_model::plan::BASE;
use lds_model::types::TypeKind;
use lds_model::{FunctionId, GlobalId, InstId, TypeId};
use lds_rewrite::input::{GAP, Input, is_data};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};

const LLVM_PREFIX: &str = "llvm.amdgcn.";
const TABLE: &str = "llvm.amdgcn.lds.offset.table";

/// What is known of the code that points at some byte of a placed global.
#[derive(Clone, Default)]
struct Pointee {
    name: Option<String>,
    is_looked_up: bool,
    users: Vec<FunctionId>,
}

/// The placed variables of a module.
pub(super) struct Earlier<'e> {
    input: &'e Input<'e>,
    /// The placed globals of each kernel.
    globals: FxHashMap<FunctionId, Vec<GlobalId>>,
    pointees: BTreeMap<(GlobalId, u64), Pointee>,
    callees: OnceCell<Vec<Vec<FunctionId>>>,
}

impl<'e> Earlier<'e> {
    pub fn new(input: &'e Input<'e>, listing: &Listing) -> Self {
        let module = input.module;
        let kernels: FxHashMap<_, _> =
            input.facts.kernels().iter().map(|&id| (input.function_name(id), id)).collect();
        let mut globals = FxHashMap::<_, Vec<_>>::default();
        for id in module
            .global_ids()
            .filter(|&id| is_data(&module.globals[id]) && module.globals[id].address.is_some())
        {
            // A kernel's own globals count even if no code names them.
            let owner = owner(&module.globals[id].name).and_then(|name| kernels.get(name));
            let reachers = input.facts.uses_of(id).iter().flat_map(|used| used.reachers.iter());
            let holders = owner.map_or_else(|| reachers.unique().collect(), |owner| vec![owner]);
            holders.into_iter().for_each(|&kernel| globals.entry(kernel).or_default().push(id));
        }
        let mut earlier = Self { input, globals, pointees: BTreeMap::new(), callees: OnceCell::new() };
        if is_lowered_by_llvm(module) {
            earlier.find_pointees(listing);
        }
        earlier
    }

    /// The variables that a kernel's frame holds already.
    pub fn of(&self, kernel: FunctionId) -> Vec<Variable> {
        let (module, parents) = (self.input.module, OnceCell::new());
        let globals = self.globals.get(&kernel).map_or(&[][..], Vec::as_slice);
        let recorded = globals.iter().flat_map(|&id| &module.globals[id].contents);
        let mut variables =
            recorded.map(|it| placed(&it.name, it.address, it.size, &it.strategy)).collect_vec();
        let is_recorded = !variables.is_empty();
        for &id in globals.iter().filter(|&&id| module.globals[id].contents.is_empty()) {
            let global = &module.globals[id];
            let (address, size) = (global.address.unwrap_or(0), module.types[global.ty].size);
            match &module.types[global.ty].kind {
                TypeKind::Struct { fields, .. } if global.name.starts_with(LLVM_PREFIX) => {
                    variables.extend(self.fields(id, fields, |users| {
                        self.path(kernel, users, parents.get_or_init(|| self.callers_from(kernel)))
                    }));
                }
                _ if is_recorded && owner(&global.name).is_some() || global.name == BASE => {}
                _ => {
                    let call_path = self.input.call_path(kernel, id, PATH_ENDS);
                    let strategy = if size == 0 { "dynamic" } else { "absolute" };
                    variables.push(Variable { call_path, ..placed(&global.name, address, size, strategy) });
                }
            }
        }
        variables
    }

    /// The fields of one of LLVM's structs, without those that it added as padding.
    fn fields(
        &self,
        id: GlobalId,
        fields: &[(u64, TypeId)],
        path: impl Fn(&[FunctionId]) -> Vec<String>,
    ) -> Vec<Variable> {
        let (types, global) = (&self.input.module.types, &self.input.module.globals[id]);
        let field = |(index, &(offset, ty)): (usize, &(u64, TypeId))| {
            let (size, end) = (types[ty].size, offset.saturating_add(types[ty].size));
            let pointees =
                self.pointees.range((id, offset)..(id, end)).map(|(_, pointee)| pointee).collect_vec();
            let is_bytes = types.elements(ty).is_some_and(|(element, _)| types.bits(element) == Some(8));
            let fills_gap =
                index > 0 && index + 1 < fields.len() && size < global.align.min(end & end.wrapping_neg());
            if is_bytes && fills_gap && pointees.is_empty() {
                return None;
            }
            let name = pointees.iter().find_map(|pointee| pointee.name.clone());
            let name = name.unwrap_or_else(|| format!("{}.{index}", global.name));
            let strategy = match pointees.iter().any(|pointee| pointee.is_looked_up) {
                _ if global.name == BASE => "module",
                true => "table",
                false => "kernel",
            };
            let users = pointees.iter().flat_map(|pointee| pointee.users.iter().copied()).collect_vec();
            let address = global.address.unwrap_or(0).saturating_add(offset);
            Some(Variable { call_path: path(&users), ..placed(&name, address, size, strategy) })
        };
        fields.iter().enumerate().filter_map(field).collect()
    }

    fn find_pointees(&mut self, listing: &Listing) {
        let module = self.input.module;
        let table = module.global_ids().find(|&id| module.globals[id].name == TABLE);
        let rows = items(module, table.and_then(|table| module.globals[table].initializer));
        let mut columns: BTreeMap<usize, Pointee> = BTreeMap::new();
        for inst in (0..module.insts.len()).map(InstId::new) {
            let (operation, function) = (&module.insts[inst].operation, module.function_of(inst));
            if module.meaning(inst) == Some(Meaning::Marker) {
                continue;
            }
            for target in operation.operands.iter().filter_map(|&operand| target(module, operand)) {
                if Some(target.0) != table {
                    self.pointees.entry(target).or_default().users.push(function);
                } else if let Detail::Offset { offset, .. } = operation.detail {
                    let column =
                        columns.entry((target.1.wrapping_add_signed(offset) / 4) as usize).or_default();
                    column.users.push(function);
                    // Later lookups in a function have a number added to the name.
                    let name = listing.name(Value::Inst(inst)).and_then(written_name);
                    column.name = column.name.take().into_iter().chain(name).min_by_key(String::len);
                }
            }
        }
        for (index, &entry) in rows.iter().flat_map(|&row| items(module, Some(row)).iter().enumerate()) {
            if let Some(target) = target(module, entry) {
                let (pointee, column) = (self.pointees.entry(target).or_default(), columns.get(&index));
                pointee.users.extend(column.iter().flat_map(|column| &column.users));
                (pointee.name, pointee.is_looked_up) = (column.and_then(|column| column.name.clone()), true);
            }
        }
    }

    /// For each function that `kernel` reaches by direct calls, its distance and its caller.
    fn callers_from(&self, kernel: FunctionId) -> FxHashMap<FunctionId, (usize, FunctionId)> {
        let module = self.input.module;
        let callees = self.callees.get_or_init(|| {
            let calls = |id: FunctionId| {
                module.functions[id].inst_ids().filter_map(|inst| module.callee(inst)).unique().collect()
            };
            module.function_ids().map(calls).collect()
        });
        let (mut parents, mut queue) =
            (FxHashMap::from_iter([(kernel, (0, kernel))]), VecDeque::from([(0, kernel)]));
        while let Some((depth, caller)) = queue.pop_front() {
            for &callee in &callees[caller.index()] {
                parents.entry(callee).or_insert_with(|| {
                    queue.push_back((depth + 1, callee));
                    (depth + 1, caller)
                });
            }
        }
        parents
    }

    /// The way to the nearest of `users`. One that is reached through a pointer follows the kernel at once.
    fn path(
        &self,
        kernel: FunctionId,
        users: &[FunctionId],
        parents: &FxHashMap<FunctionId, (usize, FunctionId)>,
    ) -> Vec<String> {
        let reached =
            users.iter().filter(|&&user| self.input.facts.reachers(user).binary_search(&kernel).is_ok());
        let nearest = reached.min_by_key(|user| parents.get(user).map_or(usize::MAX, |&(depth, _)| depth));
        let caller =
            |&id: &FunctionId| (id != kernel).then(|| parents.get(&id).map_or(kernel, |&(_, caller)| caller));
        let path = std::iter::successors(nearest.copied(), caller).collect_vec();
        let mut names = path.into_iter().rev().map(|id| self.input.function_name(id)).collect_vec();
        if names.len() > 2 * PATH_ENDS + 1 {
            names.splice(PATH_ENDS..names.len() - PATH_ENDS, [GAP]);
        }
        names.into_iter().map(str::to_owned).collect()
    }
}

/// Whether the module has one of the structs that LLVM's lowering makes.
pub(crate) fn is_lowered_by_llvm(module: &Module) -> bool {
    let mut structs =
        module.globals.iter().filter(|it| matches!(module.types[it.ty].kind, TypeKind::Struct { .. }));
    structs.any(|global| global.name.starts_with(LLVM_PREFIX) && global.name.ends_with(".lds"))
}

fn placed(name: &str, address: u64, size: u64, strategy: &str) -> Variable {
    let (name, strategy) = (name.into(), strategy.into());
    Variable { name, address, size, strategy, made_by: None, placed_earlier: true, call_path: vec![] }
}

/// The kernel after which a lowering named a global.
fn owner(name: &str) -> Option<&str> {
    let forms = [("llvm.amdgcn.kernel.", ".lds"), (LLVM_PREFIX, ".dynlds"), ("", ".lds.frame")];
    forms.into_iter().find_map(|(prefix, suffix)| name.strip_prefix(prefix)?.strip_suffix(suffix))
}

/// The global that a constant points into, and how far.
fn target(module: &Module, mut value: Value) -> Option<(GlobalId, u64)> {
    let mut total = 0u64;
    loop {
        let operation = match value {
            Value::Global(global) => return Some((global, total)),
            Value::Constant(_) => module.operation(value)?,
            _ => return None,
        };
        match (operation.op, &operation.detail) {
            (_, &Detail::Offset { offset, .. }) => total = total.wrapping_add_signed(offset),
            (Op::AddrSpaceCast | Op::PtrToInt, _) => {}
            _ => return None,
        }
        value = operation.operands[0];
    }
}

fn items(module: &Module, value: Option<Value>) -> &[Value] {
    match value {
        Some(Value::Constant(id)) => match &module.constants[id].kind {
            ConstantKind::Aggregate(items) => items,
            _ => &[],
        },
        _ => &[],
    }
}

/// `tile` for `%tile`; nothing for `%7`.
fn written_name(name: &str) -> Option<String> {
    let name = name.strip_prefix('%').filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()))?;
    Some(name.trim_matches('"').into())
}
