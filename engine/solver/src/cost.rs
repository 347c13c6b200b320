//! What an answer costs, and how costs compare.

use std::cmp::Ordering;
use std::ops::{AddAssign, Index, IndexMut, SubAssign};

use crate::{CHARGES, Kernel, Term, Tier};

/// Sizes and kernel weights count up to this, so that no sum overflows.
const LARGEST_COUNTED: u64 = 1 << 46;
const NO_TIER: Tier = Tier { up_to: u64::MAX, waves: 0, llc_waves: 0 };

impl Kernel {
    /// The tier of a frame of `bytes`. Past the last tier there are no waves.
    pub fn tier(&self, bytes: u64) -> Tier {
        self.tiers_from(bytes).first().copied().unwrap_or(NO_TIER)
    }

    /// That tier, and those of larger frames.
    fn tiers_from(&self, bytes: u64) -> &[Tier] {
        // Most frames are in the first, and the search asks at every step.
        match self.tiers.first() {
            Some(first) if bytes <= first.up_to => &self.tiers,
            _ => &self.tiers[self.tiers.partition_point(|tier| tier.up_to < bytes)..],
        }
    }

    /// The largest size at which `waves` is still what it is at `bytes`.
    fn last_with_same(&self, bytes: u64, waves: impl Fn(&Tier) -> u32) -> u64 {
        let same = self.tiers_from(bytes).chunk_by(|a, b| waves(a) == waves(b)).next();
        same.and_then(<[Tier]>::last).unwrap_or(&NO_TIER).up_to
    }
}

/// What the cost of a kernel depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    /// Where the last static variable ends.
    pub top: u64,
    /// `top`, padded for the variables at the end.
    pub size: u64,
    pub end_align: Option<u64>,
    pub reserved: Option<u64>,
    /// Placements that did not get the address that they ask for.
    pub misplaced: u32,
}

impl Extent {
    /// The bytes that count towards the limit and the occupancy.
    pub fn needed(&self) -> u64 {
        self.size.saturating_add(self.reserved.unwrap_or(0))
    }

    fn allocated(&self, kernel: &Kernel) -> u64 {
        if kernel.dynamic || self.end_align.is_some() {
            return self.size;
        }
        self.size.checked_next_multiple_of(kernel.granule.max(1)).unwrap_or(u64::MAX)
    }

    /// The cost of `kernel`, which may need up to `ceiling` bytes.
    pub fn cost(&self, kernel: &Kernel, ceiling: u64) -> Cost {
        let counted = |amount: u64| i128::from(amount.min(LARGEST_COUNTED));
        let weight = counted(kernel.weight);
        let (empty, now) = (kernel.tier(0), kernel.tier(self.needed()));
        let grown = if kernel.sealed { self.size.saturating_sub(kernel.occupied) } else { 0 };
        let mut cost = Cost { broken: self.misplaced.into(), ..Cost::default() };
        cost.excess = counted(self.needed().saturating_sub(ceiling)) + counted(grown);
        cost[Term::Occupancy] = weight * i128::from(empty.waves.saturating_sub(now.waves));
        cost[Term::LlcOccupancy] = weight * i128::from(empty.llc_waves.saturating_sub(now.llc_waves));
        cost[Term::Allocated] = weight * counted(self.allocated(kernel));
        cost[Term::Bytes] = weight * counted(self.size);
        cost
    }
}

/// The value of every term, after what makes an answer invalid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cost {
    /// Constraints other than sizes that do not hold.
    pub broken: i64,
    /// Bytes past what kernels may take.
    pub excess: i128,
    terms: [i128; 6],
    /// Narrower than the others, as costs are copied at every step.
    pub charges: [i64; CHARGES],
}

impl Cost {
    pub fn is_valid(&self) -> bool {
        self.broken == 0 && self.excess == 0
    }

    pub fn with_broken(self, broken: i64) -> Self {
        Self { broken, ..self }
    }

    fn add_times(&mut self, other: Self, sign: i8) {
        self.broken += other.broken * i64::from(sign);
        self.excess += other.excess * i128::from(sign);
        for (term, amount) in self.terms.iter_mut().zip(other.terms) {
            *term += amount * i128::from(sign);
        }
        for (charge, amount) in self.charges.iter_mut().zip(other.charges) {
            *charge += amount * i64::from(sign);
        }
    }

    fn of(&self, term: Term) -> i128 {
        if let Term::Charge(index) = term { self.charges[usize::from(index)].into() } else { self[term] }
    }
}

fn position(term: Term) -> usize {
    match term {
        Term::Occupancy => 0,
        Term::LlcOccupancy => 1,
        Term::Gain => 2,
        Term::Allocated => 3,
        Term::Access => 4,
        Term::Bytes => 5,
        Term::Charge(_) => unreachable!("charges have a list of their own"),
    }
}

impl Index<Term> for Cost {
    type Output = i128;

    fn index(&self, term: Term) -> &i128 {
        &self.terms[position(term)]
    }
}

impl IndexMut<Term> for Cost {
    fn index_mut(&mut self, term: Term) -> &mut i128 {
        &mut self.terms[position(term)]
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.add_times(other, 1);
    }
}

impl SubAssign for Cost {
    fn sub_assign(&mut self, other: Self) {
        self.add_times(other, -1);
    }
}

/// The leading levels of a problem's objective.
#[derive(Clone, Copy)]
pub(crate) struct Objective<'p>(pub &'p [Vec<(Term, u64)>]);

impl Objective<'_> {
    fn level_of(self, term: Term) -> Option<usize> {
        self.0.iter().position(|level| level.iter().any(|&(other, weight)| other == term && weight > 0))
    }

    pub fn counts(self, term: Term) -> bool {
        self.level_of(term).is_some()
    }

    /// The levels that matter more than `term`.
    pub fn before(self, term: Term) -> Self {
        Self(&self.0[..self.level_of(term).unwrap_or(self.0.len())])
    }

    /// The levels that matter more than any gain or charge.
    pub fn before_gains(self) -> Self {
        let is_gain =
            |&(term, weight): &(Term, u64)| weight > 0 && matches!(term, Term::Gain | Term::Charge(_));
        Self(&self.0[..self.0.iter().take_while(|level| !level.iter().any(is_gain)).count()])
    }

    /// The levels that matter at least as much as `term`.
    pub fn through(self, term: Term) -> Self {
        Self(&self.0[..self.level_of(term).map_or(self.0.len(), |level| level + 1)])
    }

    /// The other levels, if the last is `Bytes` alone and only breaks ties in `Allocated`.
    pub fn without_last_bytes(self) -> Option<Self> {
        let (last, others) = self.0.split_last()?;
        (matches!(last[..], [(Term::Bytes, _)]) && Self(others).counts(Term::Allocated))
            .then_some(Self(others))
    }

    /// Whether `term` is weighed against another one in its level.
    pub fn trades(self, term: Term) -> bool {
        self.level_of(term).is_some_and(|level| self.0[level].len() > 1)
    }

    pub fn values(self, cost: &Cost) -> Vec<i128> {
        self.0.iter().map(|level| weigh(level, |term| cost.of(term))).collect()
    }

    pub fn compare(self, a: &Cost, b: &Cost) -> Ordering {
        (a.broken, a.excess).cmp(&(b.broken, b.excess)).then_with(|| {
            let mut differences = self.0.iter().map(|level| weigh(level, |term| a.of(term) - b.of(term)));
            differences.find(|&difference| difference != 0).unwrap_or(0).cmp(&0)
        })
    }

    /// The term that adds most to the first level on which `a` and `b` differ, if `a` is worse there.
    pub fn first_loss(self, a: &Cost, b: &Cost) -> Option<(Term, i128)> {
        let lost = |term: Term| a.of(term) - b.of(term);
        let level = self.0.iter().find(|level| weigh(level, lost) != 0)?;
        let &(term, _) = level.iter().rev().max_by_key(|&&entry| weigh(&[entry], lost))?;
        (weigh(level, lost) > 0).then(|| (term, lost(term)))
    }

    /// How far static variables may reach in `kernel` at no more cost than `extent` has.
    pub fn room(self, kernel: &Kernel, extent: &Extent, ceiling: u64) -> u64 {
        let before_reserve = |bytes: u64| bytes.saturating_sub(extent.reserved.unwrap_or(0));
        let counted = self.0.iter().flatten().filter(|&&(_, weight)| weight > 0);
        let sizes = counted.map(|(term, _)| match term {
            Term::Occupancy => before_reserve(kernel.last_with_same(extent.needed(), |tier| tier.waves)),
            Term::LlcOccupancy => before_reserve(kernel.last_with_same(extent.needed(), |t| t.llc_waves)),
            Term::Allocated => extent.allocated(kernel),
            Term::Bytes => extent.size,
            Term::Gain | Term::Access | Term::Charge(_) => u64::MAX,
        });
        let allowed = if kernel.sealed { kernel.occupied } else { before_reserve(ceiling) };
        let size = sizes.fold(allowed, u64::min).max(extent.size);
        (size & !(extent.end_align.unwrap_or(1) - 1)).max(extent.top)
    }
}

fn weigh(level: &[(Term, u64)], value: impl Fn(Term) -> i128) -> i128 {
    let weighted = level.iter().map(|&(term, weight)| match weight {
        1 => value(term),
        _ => value(term).saturating_mul(weight.into()),
    });
    weighted.fold(0, i128::saturating_add)
}
