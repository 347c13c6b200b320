//! Gives kernels the ids by which functions look addresses up. Two kernels get one id unless some lookup
//! must tell them apart, which keeps tables short and comparisons simple.

use super::terms::late_value;
use crate::analysis::Analysis;
use crate::diagnosis::Diagnosis;
use crate::graph::{ColumnId, Kernels};
use crate::names::quoted;
use itertools::Itertools;
use lds_facts::Facts;
use lds_model::FunctionId;
use lds_model::ir::Module;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The greatest id that an input may bring, as a table has a row for each id up to its last.
const MAX_ID: u32 = 1 << 20;

/// The id of each kernel that needs one, and each lookup's value by id.
#[derive(Default)]
pub struct KernelIds {
    ids: BTreeMap<FunctionId, u32>,
    pub rows: FxHashMap<ColumnId, Vec<Option<i64>>>,
}

impl KernelIds {
    /// The ids that the module does not have yet.
    pub fn new_ones(&self, module: &Module) -> Vec<(FunctionId, u32)> {
        self.ids
            .iter()
            .map(|(&kernel, &id)| (kernel, id))
            .filter(|&(kernel, _)| module.functions[kernel].kernel_id.is_none())
            .collect()
    }

    /// Gives an id to every kernel into which one of `readers` could be inlined. The back end cannot compile
    /// a read of the id in a kernel that has none, even if it never runs.
    pub fn cover_callers(&mut self, facts: &Facts, readers: FxHashSet<FunctionId>) {
        if !readers.is_empty() {
            let callers = facts.call_graph_callers(readers);
            for &kernel in facts.kernels().iter().filter(|kernel| callers[kernel.index()]) {
                self.ids.entry(kernel).or_insert(0);
            }
        }
    }

    fn suits(&self, id: u32, entries: &[(ColumnId, i64)]) -> bool {
        let held = |column| self.rows.get(column)?.get(id as usize).copied().flatten();
        entries.iter().all(|(column, value)| held(column).is_none_or(|held| held == *value))
    }

    fn give(&mut self, kernel: FunctionId, id: u32, entries: &[(ColumnId, i64)]) {
        self.ids.insert(kernel, id);
        for &(column, value) in entries {
            let row = self.rows.entry(column).or_default();
            row.resize(row.len().max(id as usize + 1), None);
            row[id as usize] = Some(value);
        }
    }
}

pub fn assign(analysis: &Analysis) -> Result<KernelIds, Diagnosis> {
    let (state, module) = (analysis.state(), analysis.state().input.module);
    let firings = || analysis.chosen().map(|id| (id, &state.firings[id as usize]));
    let mut wants = BTreeMap::<FunctionId, Vec<(ColumnId, i64)>>::new();
    let readers = firings().flat_map(|(_, firing)| &firing.id_readers).unique_by(|readers| readers.as_ptr());
    for &kernel in readers.flat_map(|readers| readers.iter()) {
        wants.entry(kernel).or_default();
    }
    let columns = firings().flat_map(|(id, firing)| firing.columns.iter().map(move |&column| (id, column)));
    for (firing, id) in columns.unique_by(|&(_, column)| column) {
        let column = &state.columns[id as usize];
        for (kernel, &late) in column.keys.iter().flat_map(|keys| keys.iter()).zip(&column.values) {
            if let Some(entries) = wants.get_mut(kernel) {
                entries.push((id, late_value(analysis, late, None, firing)?));
            }
        }
    }

    let mut ids = KernelIds::default();
    // Existing ids stay, so they go first.
    for (kernel, entries) in
        wants.into_iter().sorted_by_key(|&(kernel, _)| module.functions[kernel].kernel_id.is_none())
    {
        let id = match module.functions[kernel].kernel_id {
            Some(id) => Some(id).filter(|&id| id <= MAX_ID && ids.suits(id, &entries)),
            None => (0..).find(|&id| ids.suits(id, &entries)),
        };
        let id = id.ok_or_else(|| {
            let name = quoted(&module.functions[kernel].name);
            Diagnosis::error("kernel-id", format!("the id that kernel {name} already has cannot index a new lookup: another kernel has it too, or it is above {MAX_ID}"))
                .with_help("use rules that need no lookup, or lower the unlowered modules together")
                .about(kernel)
        })?;
        ids.give(kernel, id, &entries);
    }
    // A kernel may run a lookup whose result it never picks, and must still read inside the table.
    let mut lengths = FxHashMap::default();
    for (_, firing) in firings().filter(|(_, firing)| !firing.columns.is_empty()) {
        let length = |readers: &Kernels| {
            let needed = || readers.iter().map(|kernel| ids.ids[kernel] as usize + 1).max().unwrap_or(0);
            *lengths.entry(readers.as_ptr()).or_insert_with(needed)
        };
        let length = firing.id_readers.iter().map(length).max().unwrap_or(0);
        for &column in &firing.columns {
            let row = ids.rows.entry(column).or_default();
            row.resize(row.len().max(length), None);
        }
    }
    Ok(ids)
}
