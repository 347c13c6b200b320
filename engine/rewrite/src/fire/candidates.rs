//! What a rule's clauses match. Rules with the same clauses share one search.

use crate::eval::Val;
use crate::graph::search::{self, Binder, Join};
use crate::graph::{Bindings, Graph, SiteId};
use egg::Searcher;
use itertools::Itertools;
use lds_dsl::checked::{Clause, Local, LocalId};
use smallvec::SmallVec;
use std::rc::Rc;

/// What tells one match of some clauses from another. The spelling of a pointer does not.
pub type Key = SmallVec<[u64; 4]>;

/// A match of some clauses, for each rule that has them to judge.
#[derive(Clone)]
pub struct Candidate {
    pub key: Key,
    pub bindings: Rc<Bindings>,
    pub uses: SmallVec<[SiteId; 1]>,
    /// No earlier round has found it.
    pub is_new: bool,
}

pub struct Search {
    join: Join,
    binder: Binder,
    /// What the latest round found, in the module's order, whichever way egg keeps its classes.
    pub found: Vec<Candidate>,
    /// The keys of earlier rounds. Sorted.
    earlier: Vec<Key>,
}

impl Search {
    pub fn new(clauses: &[Clause], locals: &[Local]) -> Self {
        let (join, binder) = search::compile_clauses(clauses, locals);
        Self { join, binder, found: Vec::new(), earlier: Vec::new() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.join, &self.binder) == (&other.join, &other.binder)
    }

    /// The names that it binds.
    pub fn locals(&self) -> impl Iterator<Item = LocalId> {
        self.binder.locals()
    }

    /// Searches anew. False if there are `limit` matches or more.
    pub fn run(&mut self, graph: &mut Graph, limit: usize) -> bool {
        self.earlier.extend(self.found.drain(..).filter(|it| it.is_new).map(|it| it.key));
        self.earlier.sort();
        let substs =
            self.join.search_with_limit(graph, limit).into_iter().flat_map(|it| it.substs).collect_vec();
        if substs.len() >= limit {
            return false;
        }
        self.found.extend(substs.iter().filter_map(|subst| {
            let (bindings, uses) = self.binder.bind(graph, subst)?;
            let key = key(graph, &bindings, &uses);
            let is_new = self.earlier.binary_search(&key).is_err();
            Some(Candidate { key, bindings: Rc::new(bindings), uses, is_new })
        }));
        self.found.sort_by(|a, b| a.key.cmp(&b.key));
        true
    }
}

fn key(graph: &Graph, bindings: &Bindings, uses: &[SiteId]) -> Key {
    let parts = bindings.iter().filter_map(|(_, value)| match value {
        Val::Term(term) if graph.analysis.types.space(graph[term.class].data).is_some() => None,
        Val::Term(term) => Some(usize::from(graph.find(term.class)) as u64),
        value => value.identity(),
    });
    parts.chain(uses.iter().map(|&site| site.into())).collect()
}
