//! Sorts racing accesses into groups that one change would cure.

use super::WORD;
use super::barriers::Barriers;
use crate::report::Cause;
use crate::variables::{Spot, Variables};
use indexmap::IndexMap;
use lds_verify::observe::{Access, Clash, Site, View};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// No more groups are kept of a run.
const MAX_GROUPS: usize = 64;
/// A group with more racing reads than this counts without a look at where their values go.
const MAX_READS: usize = 1 << 14;

/// A wave, a word, and the number of barriers passed.
pub type ReadKey = (usize, u64, u32);

/// The clashes on one variable, with one cause, after one barrier.
pub struct Group {
    pub cause: Cause,
    pub barrier: Option<Site>,
    pub first: (Clash, Spot),
    pub pairs: FxHashSet<(Site, Site)>,
    /// The racing reads, if the group is harmless unless one of their values is used.
    pub reads: Option<IndexMap<ReadKey, Clash, FxBuildHasher>>,
}

#[derive(Default)]
pub struct Clashes {
    pub groups: IndexMap<(u64, Cause, Option<Site>), Group, FxBuildHasher>,
    /// The words with a race.
    pub words: FxHashSet<u64>,
    /// The volatile and atomic accesses, which no optimiser adds.
    deliberate: FxHashSet<Site>,
}

impl Clashes {
    pub fn note_access(&mut self, access: &Access) {
        self.deliberate
            .extend((access.is_volatile || access.ordering.is_some()).then_some(access.origin.site));
    }

    pub fn add(
        &mut self,
        clash: Clash,
        cause: Cause,
        barriers: &Barriers,
        variables: &Variables,
        view: &View,
    ) {
        let (Clash { first, second, address, .. }, barrier) = (clash, barriers.last);
        self.words.insert(address / WORD);
        let key = (variables.start(view, address), cause, barrier);
        if self.groups.len() == MAX_GROUPS && !self.groups.contains_key(&key) {
            return;
        }
        let group = self.groups.entry(key).or_insert_with(|| Group {
            cause,
            barrier,
            first: (clash, variables.spot(view, address)),
            pairs: FxHashSet::default(),
            reads: Some(IndexMap::default()),
        });
        group.pairs.insert((first.site.min(second.site), first.site.max(second.site)));
        let Some(reads) = &mut group.reads else { return };
        let reader = [second, first].into_iter().find(|racer| !racer.kind.writes());
        let is_recent = !second.kind.writes() || barriers.is_recent(&clash);
        match reader
            .filter(|reader| is_recent && reads.len() < MAX_READS && !self.deliberate.contains(&reader.site))
        {
            Some(reader) => {
                reads
                    .entry((barriers.wave_of(reader.item), address / WORD, barriers.passed))
                    .or_insert(clash);
            }
            None if reads.len() == MAX_READS => group.reads = None,
            None => (group.reads, group.first) = (None, (clash, variables.spot(view, address))),
        }
    }
}
