//! Alias scopes for the accesses of different variables.

use super::Emitter;
use crate::raw::{Md, Val};
use lds_model::plan::Aliasing;
use rustc_hash::FxHashMap;

impl Emitter<'_> {
    pub(super) fn add_alias_scopes(&self) {
        let kinds = ["alias.scope", "noalias"].map(|name| self.context.kind(name));
        for aliasing in self.plan.aliasing.iter().filter(|aliasing| aliasing.groups.len() > 1) {
            self.add_scopes(aliasing, kinds);
        }
    }

    fn add_scopes(&self, aliasing: &Aliasing, [own_kind, others_kind]: [u32; 2]) {
        let domain = self.context.distinct_node(&[]);
        let scopes: Vec<Md> = aliasing.groups.iter().map(|_| self.context.distinct_node(&[domain])).collect();
        for (index, group) in aliasing.groups.iter().enumerate() {
            let others = [&scopes[..index], &scopes[index + 1..]].concat();
            for (kind, added) in [(own_kind, &scopes[index..=index]), (others_kind, &others)] {
                let mut lists: FxHashMap<Option<Val>, Val> = FxHashMap::default();
                for inst in group.iter().map(|inst| self.handles.insts[inst.index()]) {
                    let list =
                        lists.entry(inst.metadata(kind)).or_insert_with_key(|old| self.extended(*old, added));
                    inst.set_metadata(kind, Some(*list));
                }
            }
        }
    }

    fn extended(&self, list: Option<Val>, added: &[Md]) -> Val {
        let old = list.into_iter().flat_map(Val::items).map(Val::as_metadata);
        self.context.wrap(self.context.node(&old.chain(added.iter().copied()).collect::<Vec<_>>()))
    }
}
