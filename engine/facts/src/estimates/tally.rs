//! Counts runs and collects samples.

use super::guesses::scramble;
use crate::objects::Object;
use itertools::Itertools;
use lds_model::InstId;
use rustc_hash::FxHashMap;

/// An access keeps at most so many samples, and collects so many before it thins them out.
const MAX_SAMPLES: usize = 128;
const MAX_COLLECTED: usize = 8 * MAX_SAMPLES;

/// Where the lanes of a wave point in some executions of an access.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    pub object: Object,
    /// Each active lane that points into `object`, with its offset in bytes. Sorted.
    pub lanes: Vec<(u8, u32)>,
    /// The first wave that was seen to do so.
    pub wave: u32,
    /// The executions that it stands for, in all waves.
    pub count: u64,
}

/// The wave and the count of each pattern of an access.
type Patterns = FxHashMap<(Object, Vec<(u8, u32)>), (u32, u64)>;

pub(super) struct Tally {
    pub runs: Vec<u64>,
    /// The blocks that an earlier trial has run, and later ones do not count.
    settled: Vec<bool>,
    patterns: FxHashMap<(InstId, u32), Patterns>,
}

impl Tally {
    pub fn new(blocks: usize) -> Self {
        Self { runs: vec![0; blocks], settled: vec![false; blocks], patterns: FxHashMap::default() }
    }

    /// Counts runs of `block`, and says whether they count.
    pub fn run(&mut self, block: usize, count: u64) -> bool {
        if !self.settled[block] {
            self.runs[block] = self.runs[block].saturating_add(count);
        }
        !self.settled[block]
    }

    pub fn add(&mut self, access: (InstId, u32), sample: Sample) {
        let patterns = self.patterns.entry(access).or_default();
        let (_, count) = patterns.entry((sample.object, sample.lanes)).or_insert((sample.wave, 0));
        *count = count.saturating_add(sample.count);
        if patterns.len() > MAX_COLLECTED {
            let kept = thinned(std::mem::take(patterns), MAX_COLLECTED / 2).into_iter();
            *patterns = kept.map(|it| ((it.object, it.lanes), (it.wave, it.count))).collect();
        }
    }

    /// Ends a trial.
    pub fn settle(&mut self) {
        self.settled = self.runs.iter().map(|&runs| runs > 0).collect();
    }

    pub fn finish(self) -> FxHashMap<(InstId, u32), Vec<Sample>> {
        self.patterns.into_iter().map(|(access, patterns)| (access, thinned(patterns, MAX_SAMPLES))).collect()
    }
}

/// At most `limit` samples with the same total count. Each is picked with a chance that follows its count.
fn thinned(patterns: Patterns, limit: usize) -> Vec<Sample> {
    let samples =
        patterns.into_iter().map(|((object, lanes), (wave, count))| Sample { object, lanes, wave, count });
    let mut samples = samples.collect_vec();
    samples.sort_unstable_by(|a, b| (a.wave, a.object, &a.lanes).cmp(&(b.wave, b.object, &b.lanes)));
    if samples.len() > limit {
        // In the order of their addresses, every n-th pattern could be alike.
        let mut shuffled = (0..).zip(samples).collect_vec();
        shuffled.sort_by_key(|(index, sample)| (sample.object, sample.lanes.len(), scramble(*index, 0)));
        let total: u128 = shuffled.iter().map(|(_, sample)| u128::from(sample.count)).sum();
        let (limit, mut sum, mut given) = (limit as u128, 0, 0);
        let share = |(_, sample): (u64, Sample)| {
            sum += u128::from(sample.count);
            let due = (sum * limit + total / 2) / total * total / limit;
            let count = u64::try_from(due - std::mem::replace(&mut given, due)).unwrap_or(u64::MAX);
            (count > 0).then_some(Sample { count, ..sample })
        };
        samples = shuffled.into_iter().filter_map(share).collect();
    }
    samples
}
