//! What got better and what got worse from one side, A, to another, B.

mod counts;
mod html;
mod paper;
mod plots;
mod side;
mod tables;

pub use paper::TableForm;
pub use side::Side;

use crate::VERSION;
use crate::corpus::is_module;
use crate::profiled::ProfiledRecord;
use crate::record::Record;
use crate::totals::Totals;
use counts::{Counted, Counts};
use itertools::{EitherOrBoth, Itertools};
use lds_engine::KernelSummary;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

/// Two sides set against each other. Figures cover the kernels that both have, in modules that are ok on both.
#[derive(Debug, Serialize)]
pub struct Comparison {
    version: u32,
    /// How many are ok on both sides.
    modules: usize,
    a: Half,
    b: Half,
    /// Losses first, the largest of them first.
    tier_changes: Vec<Pair>,
    /// The kernels with fewer bytes in B, the largest difference first.
    wins: Vec<Pair>,
    losses: Vec<Pair>,
    /// Only if both sides have the counts of `--profile`.
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Counts>,
    #[serde(skip)]
    pairs: Vec<Pair>,
}

/// What there is to say of one side.
#[derive(Debug, Default, Serialize)]
struct Half {
    name: String,
    notes: Vec<String>,
    totals: Totals,
    failed: Vec<Failed>,
    /// What the other side lacks.
    unmatched: Vec<Unmatched>,
}

#[derive(Debug, Serialize)]
struct Failed {
    file: String,
    error: String,
}

#[derive(Debug, Serialize)]
struct Unmatched {
    file: String,
    /// Absent if the whole module is meant.
    kernel: Option<String>,
}

/// A kernel on both sides.
#[derive(Clone, Debug, Serialize)]
struct Pair {
    /// As B names it.
    file: String,
    a: KernelSummary,
    b: KernelSummary,
}

impl Pair {
    /// The waves gained, by the hardware's count and by `llc`'s.
    fn tier_change(&self) -> (i64, i64) {
        let change = |a: u32, b: u32| i64::from(b) - i64::from(a);
        (change(self.a.occupancy, self.b.occupancy), change(self.a.llc_occupancy, self.b.llc_occupancy))
    }

    fn growth(&self) -> i128 {
        i128::from(self.b.bytes) - i128::from(self.a.bytes)
    }

    /// What the hardware allocates comes first, as bytes within a granule are free.
    fn magnitude(&self) -> Reverse<(u64, u64)> {
        Reverse((self.a.allocated.abs_diff(self.b.allocated), self.a.bytes.abs_diff(self.b.bytes)))
    }
}

impl Comparison {
    /// Matches modules by their paths without the extension, and kernels by their symbols.
    pub fn new(a: &Side, b: &Side) -> Self {
        let (mut halves, mut modules, mut pairs) = ([a, b].map(Half::new), 0, Vec::new());
        let (is_profiled, mut counted) = ([a, b].map(Side::is_profiled), Vec::new());
        if is_profiled[0] != is_profiled[1] {
            let note = "it has no counts, so none are compared; make it with --profile";
            halves[usize::from(is_profiled[0])].notes.push(note.into());
        }
        // Where a side has both `x.ll` and `x.bc`, only the whole names tell them apart.
        let ambiguous: HashSet<_> =
            [a, b].iter().flat_map(|side| side.records.keys().map(|file| stem(file)).duplicates()).collect();
        let key = |record: &ProfiledRecord| {
            let stem = stem(&record.file);
            (stem.to_owned(), ambiguous.contains(stem).then(|| record.file.clone()))
        };
        for module in join(a.records.values(), b.records.values(), key) {
            match module {
                EitherOrBoth::Both(a, b) if a.is_ok() && b.is_ok() => {
                    modules += 1;
                    pairs.extend(pair_kernels([a, b], &mut halves));
                    counted.extend(pair_counts(a, b));
                }
                EitherOrBoth::Both(..) => {}
                EitherOrBoth::Left(a) => halves[0].note_unmatched(a, None),
                EitherOrBoth::Right(b) => halves[1].note_unmatched(b, None),
            }
        }
        let pick = |wanted: fn(&Pair) -> bool| pairs.iter().filter(move |pair| wanted(pair)).cloned();
        let [a, b] = halves;
        Self {
            version: VERSION,
            modules,
            a,
            b,
            tier_changes: pick(|pair| pair.tier_change() != (0, 0))
                .sorted_by_key(|pair| (pair.tier_change() > (0, 0), Reverse(pair.tier_change().0.abs())))
                .collect(),
            wins: pick(|pair| pair.growth() < 0).sorted_by_key(Pair::magnitude).collect(),
            losses: pick(|pair| pair.growth() > 0).sorted_by_key(Pair::magnitude).collect(),
            profile: (is_profiled == [true; 2]).then(|| Counts::new(counted)),
            pairs,
        }
    }
}

impl Half {
    fn new(side: &Side) -> Self {
        let failed = side.records.values().filter(|record| !record.is_ok());
        let describe = |record: &ProfiledRecord| Failed {
            file: record.file.clone(),
            error: record.error.clone().unwrap_or_default(),
        };
        let failed = failed.map(describe).collect();
        Self { name: side.name.clone(), notes: side.notes.clone(), failed, ..Self::default() }
    }

    fn note_unmatched(&mut self, record: &Record, kernel: Option<&KernelSummary>) {
        let kernel = kernel.map(|kernel| kernel.name.clone());
        self.unmatched.push(Unmatched { file: record.file.clone(), kernel });
    }
}

fn pair_kernels([a, b]: [&Record; 2], [half_a, half_b]: &mut [Half; 2]) -> Vec<Pair> {
    half_a.totals.add_module(a);
    half_b.totals.add_module(b);
    let mut pairs = Vec::new();
    for kernel in join(&a.kernels, &b.kernels, |kernel| kernel.name.clone()) {
        match kernel {
            EitherOrBoth::Both(in_a, in_b) => {
                half_a.totals.add_kernel(in_a);
                half_b.totals.add_kernel(in_b);
                pairs.push(Pair { file: b.file.clone(), a: in_a.clone(), b: in_b.clone() });
            }
            EitherOrBoth::Left(kernel) => half_a.note_unmatched(a, Some(kernel)),
            EitherOrBoth::Right(kernel) => half_b.note_unmatched(b, Some(kernel)),
        }
    }
    pairs
}

fn pair_counts(a: &ProfiledRecord, b: &ProfiledRecord) -> Vec<Counted> {
    let in_a = a.profiles();
    let pairs = b.profile.iter().flatten().filter_map(|kernel| Some((*in_a.get(&*kernel.name)?, kernel)));
    pairs.map(|(in_a, in_b)| Counted { file: b.file.clone(), a: in_a.clone(), b: in_b.clone() }).collect()
}

/// Pairs the items with equal keys. Those that share one, as unnamed kernels do, pair in their order.
fn join<'a, T: 'a, K: Ord, I: IntoIterator<Item = &'a T>>(
    a: I,
    b: I,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = EitherOrBoth<&'a T>> {
    let mut groups: BTreeMap<K, [Vec<&T>; 2]> = BTreeMap::new();
    for (side, items) in [a, b].into_iter().enumerate() {
        items.into_iter().for_each(|item| groups.entry(key(item)).or_default()[side].push(item));
    }
    groups.into_values().flat_map(|[a, b]| a.into_iter().zip_longest(b))
}

fn stem(file: &str) -> &str {
    file.rsplit_once('.').filter(|_| is_module(Path::new(file))).map_or(file, |(stem, _)| stem)
}
