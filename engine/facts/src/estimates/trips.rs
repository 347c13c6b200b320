//! Chooses which trips of a long loop are run, from how its tests draw near to failing.

/// How many trips are worth running.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// So many first trips are all run, and about as many of the rest.
    pub sampled: u64,
    /// A loop whose end cannot be foreseen is left after so many.
    pub blind: u64,
}

impl Patience {
    pub const FULL: Self = Self { sampled: 16, blind: 64 };
    pub const SHORT: Self = Self { sampled: 3, blind: 12 };
}

/// One visit of a loop.
#[derive(Default)]
pub(super) struct Trips {
    run: u64,
    /// For each test, the difference of its sides after the last three trips.
    gaps: Vec<[i64; 3]>,
    /// The trips that are still to come, and how many of them one stands for.
    foreseen: Option<(u64, u64)>,
}

/// The last trips are all run, so that the loop ends by its own test.
const MARGIN: u64 = 2;

impl Trips {
    /// Notes the `gaps` after a trip. Returns how many trips the next stands for, or `None` to leave the loop.
    pub fn next(&mut self, gaps: impl Iterator<Item = i64>, patience: Patience) -> Option<u64> {
        self.run += 1;
        for (index, gap) in gaps.enumerate() {
            match self.gaps.get_mut(index) {
                Some(old) => *old = [old[1], old[2], gap],
                None => self.gaps.push([gap; 3]),
            }
        }
        if self.foreseen.is_none() && self.run >= patience.sampled {
            // An odd stride meets both halves of a double buffer.
            let left = self.gaps.iter().filter_map(|&gaps| left(gaps)).min();
            self.foreseen = left.map(|left| (left, (left / patience.sampled) | 1));
        }
        match &mut self.foreseen {
            Some((left, stride)) if *left > MARGIN => {
                let stride = (*stride).min(*left - MARGIN);
                *left -= stride;
                self.run = self.run.min(patience.sampled);
                Some(stride)
            }
            _ => (self.run < patience.blind.max(patience.sampled + 2 * MARGIN)).then_some(1),
        }
    }
}

/// The trips until a gap that closes steadily is gone.
fn left(gaps: [i64; 3]) -> Option<u64> {
    let [first, second, third] = gaps.map(i128::from);
    (first - second == second - third).then(|| third.checked_div(second - third)?.try_into().ok())?
}
