//! The counts of `--profile` on two sides: their geometric means, and the kernels that changed.

mod plots;
mod tables;

use crate::profiled::KernelProfile;
use itertools::Itertools;
use lds_profile::{Backend, Figures};
use serde::Serialize;

/// A figure of a kernel that is compared.
pub(super) struct Metric {
    key: &'static str,
    label: &'static str,
    /// `None` if the back end did not give it.
    of: fn(&Figures) -> Option<u64>,
    is_more_better: bool,
}

const fn cost(key: &'static str, label: &'static str, of: fn(&Figures) -> Option<u64>) -> Metric {
    Metric { key, label, of, is_more_better: false }
}

const CYCLES: Metric = cost("lds_cycles", "LDS cycles", |it| Some(it.counts.lds_cycles));
const CONFLICTS: Metric = cost("bank_conflicts", "conflicts", |it| Some(it.counts.bank_conflicts));
const BARRIERS: Metric = cost("barriers", "barriers", |it| Some(it.counts.barriers));
const OCCUPANCY: Metric = Metric {
    is_more_better: true,
    ..cost("occupancy", "occupancy", |it| Some(it.backend.as_ref()?.occupancy?.min(it.lds_occupancy).into()))
};
const SPILLS: Metric = cost("spills", "spills", |it| {
    let Backend { vgpr_spills, sgpr_spills, .. } = *it.backend.as_ref()?;
    Some(u64::from(vgpr_spills?) + u64::from(sgpr_spills?))
});
const GLOBAL_BYTES: Metric = cost("global_bytes", "global bytes", |it| Some(it.counts.global_bytes()));
/// A kernel that is worse in one of these is a regression.
const DECISIVE: [Metric; 6] = [CYCLES, CONFLICTS, BARRIERS, OCCUPANCY, SPILLS, GLOBAL_BYTES];
const OTHERS: [Metric; 4] = [
    cost("lds_instructions", "LDS instructions", |it| Some(it.counts.lds_instructions)),
    cost("lds_bytes", "LDS bytes moved", |it| Some(it.counts.lds_bytes())),
    cost("vgprs", "VGPRs", |it| Some(it.backend.as_ref()?.vgprs?.into())),
    cost("sgprs", "SGPRs", |it| Some(it.backend.as_ref()?.sgprs?.into())),
];

/// A kernel with counts on both sides.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Counted {
    /// As B names it.
    pub file: String,
    pub a: KernelProfile,
    pub b: KernelProfile,
}

/// The comparison of the counts.
#[derive(Debug, Serialize)]
pub(super) struct Counts {
    /// Those that got worse come first.
    means: Vec<Mean>,
    /// The worst first.
    regressions: Vec<Counted>,
    /// The best first.
    improvements: Vec<Counted>,
    unchanged: Vec<Counted>,
    left_out: Vec<LeftOut>,
}

/// One figure over all kernels.
#[derive(Debug, Serialize)]
struct Mean {
    figure: &'static str,
    /// Of B over A, where 0 counts as 1; null if `kernels` is 0.
    geometric_mean: Option<f64>,
    /// Those that have the figure on both sides, and not as 0 on both.
    kernels: usize,
    worse: usize,
    better: usize,
    sum_a: u128,
    sum_b: u128,
    #[serde(skip)]
    label: &'static str,
    #[serde(skip)]
    is_more_better: bool,
}

/// A kernel whose counts cannot be compared.
#[derive(Debug, Serialize)]
struct LeftOut {
    file: String,
    kernel: String,
    reason: String,
}

/// B over A. A count of 0 is taken for 1, so that a kernel which loses all its conflicts still has a ratio.
fn ratio([a, b]: [u64; 2]) -> f64 {
    b.max(1) as f64 / a.max(1) as f64
}

impl Metric {
    fn both(&self, kernel: &Counted) -> Option<[u64; 2]> {
        Some([(self.of)(&kernel.a.figures)?, (self.of)(&kernel.b.figures)?])
    }

    fn is_worse(&self, [a, b]: [u64; 2]) -> bool {
        if self.is_more_better { b < a } else { b > a }
    }

    fn mean<'k>(&self, kernels: impl Iterator<Item = &'k Counted>) -> Mean {
        let pairs =
            kernels.filter_map(|kernel| self.both(kernel)).filter(|&pair| pair != [0, 0]).collect_vec();
        let logarithm = pairs.iter().map(|&pair| ratio(pair).ln()).sum::<f64>() / pairs.len() as f64;
        let sum = |side: usize| pairs.iter().map(|pair| u128::from(pair[side])).sum();
        Mean {
            figure: self.key,
            // The last digits depend on the order of the sum and on the C library.
            geometric_mean: (!pairs.is_empty()).then(|| (logarithm.exp() * 1e9).round() / 1e9),
            kernels: pairs.len(),
            worse: pairs.iter().filter(|&&pair| self.is_worse(pair)).count(),
            better: pairs.iter().filter(|&&[a, b]| self.is_worse([b, a])).count(),
            sum_a: sum(0),
            sum_b: sum(1),
            label: self.label,
            is_more_better: self.is_more_better,
        }
    }
}

impl Counted {
    /// Whether it is worse in some decisive figure, if it differs in any.
    fn is_regression(&self) -> Option<bool> {
        let has_lost_code = self.a.figures.backend.is_some() && self.b.figures.backend.is_none();
        let changes = DECISIVE
            .iter()
            .filter_map(|metric| metric.both(self).filter(|[a, b]| a != b).map(|pair| metric.is_worse(pair)));
        changes.chain(has_lost_code.then_some(true)).max()
    }

    /// The greatest factor by which a decisive figure got worse.
    fn harm(&self) -> f64 {
        let harm = |metric: &Metric| {
            metric.both(self).map(|[a, b]| ratio(if metric.is_more_better { [b, a] } else { [a, b] }))
        };
        DECISIVE.iter().filter_map(harm).fold(1.0, f64::max)
    }

    fn cycles_ratio(&self) -> f64 {
        CYCLES.both(self).map_or(1.0, ratio)
    }

    /// Why its counts cannot be compared, if they cannot.
    fn obstacle(&self) -> Option<String> {
        let (a, b) = (&self.a, &self.b);
        let stop = |kernel: &KernelProfile| kernel.figures.stop.as_ref().map(|stop| stop.message.clone());
        match (stop(a), stop(b)) {
            (Some(_), Some(stop)) => Some(format!("both stop early: {stop}")),
            (Some(stop), None) => Some(format!("only A stops early: {stop}")),
            (None, Some(stop)) => Some(format!("only B stops early: {stop}")),
            _ if a.group_size != b.group_size => Some("the sides have different group sizes".into()),
            _ if a.figures.counts.lds_instructions == 0 && b.figures.counts.lds_instructions == 0 => {
                self.is_regression().is_none().then(|| "no LDS access ran".into())
            }
            _ => None,
        }
    }
}

impl Counts {
    pub fn new(kernels: Vec<Counted>) -> Self {
        let (mut left_out, mut compared) = (Vec::new(), Vec::new());
        // A kernel that B broke is the first thing to know.
        let is_broken = |kernel: &Counted| kernel.a.figures.complete && !kernel.b.figures.complete;
        for kernel in
            kernels.into_iter().sorted_by_key(|kernel| (!is_broken(kernel), kernel.b.figures.complete))
        {
            match kernel.obstacle() {
                Some(reason) => left_out.push(LeftOut { file: kernel.file, kernel: kernel.b.name, reason }),
                None => compared.push(kernel),
            }
        }
        let means = DECISIVE.iter().chain(&OTHERS).map(|metric| metric.mean(compared.iter()));
        let means = means.sorted_by_key(|mean| !mean.is_worse()).collect();
        let mut groups = compared.into_iter().into_group_map_by(Counted::is_regression);
        let [mut regressions, mut improvements, unchanged] =
            [Some(true), Some(false), None].map(|key| groups.remove(&key).unwrap_or_default());
        regressions.sort_by(|a, b| b.harm().total_cmp(&a.harm()));
        improvements.sort_by(|a, b| a.cycles_ratio().total_cmp(&b.cycles_ratio()));
        Self { means, regressions, improvements, unchanged, left_out }
    }

    /// Regressions first.
    fn compared(&self) -> impl Iterator<Item = &Counted> {
        self.regressions.iter().chain(&self.improvements).chain(&self.unchanged)
    }
}

impl Mean {
    fn is_worse(&self) -> bool {
        self.geometric_mean.is_some_and(|mean| if self.is_more_better { mean < 1.0 } else { mean > 1.0 })
    }
}
