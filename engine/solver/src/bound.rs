//! What no choice of firings can beat.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::choice::Chooser;
use crate::cost::{Cost, Extent};
use crate::index::Index;
use crate::lists::sorted_set;
use crate::pack::{Goal, Item, Window, align_up};
use crate::parts::Part;
use crate::repair::THOROUGH;
use crate::slots::{Slot, SlotId};
use crate::state::State;
use crate::{Firing, FiringId, KernelId, OperationId, Site, SiteId, Term};

/// The steps for a kernel's own packing, while a better one could still save more than bytes.
const DECISIVE: u64 = 3_000_000;
/// In a problem with more kernels than this, each gets fewer of those steps.
const FEW_KERNELS: u64 = 8;

/// A kernel with only the variables that every valid choice puts in it.
#[derive(Clone, Default)]
pub(crate) struct Floor {
    /// No frame is smaller.
    pub extent: Extent,
    /// The best packing found, if no pair may overlap.
    pub layout: Vec<(SlotId, u64)>,
    /// Where that packing ends.
    pub top: u64,
}

/// The sites of a part that need a firing whatever is chosen.
fn certain_sites<'a>(index: &'a Index, chooser: &'a Chooser, part: &'a Part) -> impl Iterator<Item = SiteId> {
    part.sites.iter().copied().filter(|&site| match index.site(site) {
        Site::Optional => false,
        Site::Required => true,
        Site::MadeBy(maker) => chooser.role(maker).forced,
    })
}

/// What `listed` gives for a forced firing, or for all claimants of a certain site. Sorted.
fn certain<'a>(
    index: &Index,
    chooser: &Chooser,
    part: &Part,
    listed: impl Fn(FiringId) -> &'a [u32],
) -> Vec<u32> {
    let forced = part.firings.iter().filter(|&&firing| chooser.role(firing).forced);
    let mut all: Vec<u32> = forced.flat_map(|&firing| listed(firing)).copied().collect();
    for site in certain_sites(index, chooser, part) {
        let mut claimants = index.claimants[site].iter().copied().filter(|&id| chooser.is_allowed(id));
        let Some(first) = claimants.next().filter(|&id| !chooser.role(id).forced) else { continue };
        let mut common = listed(first).to_vec();
        for other in claimants.map(&listed).filter(|&other| other != listed(first)) {
            let other = sorted_set(other);
            common.retain(|id| other.binary_search(&id).is_ok());
        }
        all.extend(common);
    }
    sorted_set(all)
}

/// The floor of each kernel of a part, in its order.
pub(crate) fn floors(state: &mut State, chooser: &Chooser, part: &Part) -> Vec<Floor> {
    let index = state.index;
    let slots = certain(index, chooser, part, |firing| &index.placed[firing]);
    let floor = |&kernel: &KernelId| {
        let range = index.slots.of(kernel);
        let [first, last] = [range.start, range.end].map(|edge| slots.partition_point(|&slot| slot < edge));
        floor(state, chooser, kernel, &slots[first..last])
    };
    part.kernels.iter().map(floor).collect()
}

fn floor(state: &mut State, chooser: &Chooser, kernel: KernelId, slots: &[SlotId]) -> Floor {
    let index = state.index;
    let given = index.kernel(kernel);
    let packer = &mut state.packer;
    packer.reset(given.occupied);
    let mut end_align = index.slots.of(kernel).any(|slot| index.slots[slot].at_end).then_some(1);
    for &slot in slots {
        let &Slot { size, align, preferred_align, at_end, .. } = &index.slots[slot];
        if at_end {
            end_align = end_align.max(Some(align));
        } else {
            packer.items.push(Item { slot, size, align, preferred_align, window: Window::OPEN });
        }
    }
    let shares = index.shares_in[kernel].iter().filter(|share| chooser.is_allowed(share.firing));
    packer.sharing.extend(shares.map(|share| share.slots));
    let reserves = index.reserves_in[kernel].iter().filter(|reserve| chooser.role(reserve.0).forced);
    let reserved = reserves.map(|reserve| reserve.1).max();
    let extent =
        |top| Extent { top, size: align_up(top, end_align.unwrap_or(1)), end_align, reserved, misplaced: 0 };
    let goal = Goal { most: u64::MAX, enough: 0, steps: THOROUGH };
    let mut top = packer.pack(goal).unwrap_or(u64::MAX);
    let [found, least] = [top, packer.lower].map(|top| extent(top).cost(given, given.limit));
    let differs = |term| found[term] != least[term];
    if found.excess != least.excess
        || [Term::Occupancy, Term::LlcOccupancy, Term::Allocated].into_iter().any(differs)
    {
        let share = DECISIVE * FEW_KERNELS / index.problem.kernels.len() as u64;
        top = packer.pack(Goal { steps: share.clamp(10 * THOROUGH, DECISIVE), ..goal }).unwrap_or(u64::MAX);
    }
    let layout = packer.items.iter().map(|item| item.slot).zip(packer.addresses.iter().copied());
    let layout = layout.filter(|_| packer.sharing.is_empty()).collect();
    Floor { extent: extent(packer.lower.min(top)), layout, top }
}

/// For each site, the least that a claimant pays for operations that only claimants of this site list.
pub(crate) fn private_prices(
    index: &Index,
    chooser: &Chooser,
    part: &Part,
    paid: &[OperationId],
) -> Vec<u64> {
    let mut owners: FxHashMap<OperationId, Option<SiteId>> = paid.iter().map(|&id| (id, None)).collect();
    for firing in part.firings.iter().map(|&id| index.firing(id)) {
        let site = firing.claims.first().copied();
        for &operation in &firing.operations {
            owners
                .entry(operation)
                .and_modify(|owner| *owner = owner.filter(|_| *owner == site))
                .or_insert(site);
        }
    }
    let mut counted = FxHashSet::default();
    let mut own_price = |site: SiteId, firing: FiringId| {
        counted.clear();
        let own = index
            .firing(firing)
            .operations
            .iter()
            .filter(|&id| owners[id] == Some(site) && counted.insert(*id));
        own.map(|&id| index.problem.prices[id as usize]).fold(0, u64::saturating_add)
    };
    let least = |&site: &SiteId| {
        let claimants = index.claimants[site].iter().filter(|&&id| chooser.is_allowed(id));
        claimants.map(|&firing| own_price(site, firing)).min().unwrap_or(0)
    };
    part.sites.iter().map(least).collect()
}

/// The least value of `Access`, `Gain` and the charges.
pub(crate) fn least_firing_cost(index: &Index, chooser: &Chooser, part: &Part) -> Cost {
    let mut cost = Cost::default();
    let paid = certain(index, chooser, part, |firing| &index.firing(firing).operations);
    let private = private_prices(index, chooser, part, &paid);
    let of_site = |site| private[part.sites.partition_point(|&other| other < site)];
    let prices = paid.iter().map(|&operation| index.problem.prices[operation as usize]);
    cost[Term::Access] = prices.chain(certain_sites(index, chooser, part).map(of_site)).map(i128::from).sum();
    cost[Term::Gain] = -most(index, chooser, part, |firing| firing.gain);
    cost.charges =
        std::array::from_fn(|at| -most(index, chooser, part, |it| -i64::from(it.charges[at])) as i64);
    cost
}

/// The most that the `gain`s of chosen firings can add up to.
fn most(index: &Index, chooser: &Chooser, part: &Part, gain: impl Fn(&Firing) -> i64) -> i128 {
    let (mut total, mut best_by_site) = (0, FxHashMap::<SiteId, i64>::default());
    for &id in part.firings.iter().filter(|&&id| gain(index.firing(id)) != 0 && chooser.is_allowed(id)) {
        let gain = gain(index.firing(id));
        let counted = match index.firing(id).claims.first() {
            _ if chooser.role(id).forced => gain,
            None => gain.max(0),
            Some(&site) => {
                let best = best_by_site.entry(site).or_insert(0);
                gain.max(*best) - std::mem::replace(best, gain.max(*best))
            }
        };
        total += i128::from(counted);
    }
    total
}
