//! How many waves per SIMD a frame size allows.

use super::{Target, Unit};
use lds_model::ir::Function;
use lds_solver::Tier;

/// The attribute that bounds the work-items of a group.
pub const GROUP_SIZE: &str = "amdgpu-flat-work-group-size";
/// The most work-items in a work-group.
pub(crate) const MAX_GROUP_SIZE: u32 = 1024;

/// All that decides a kernel's occupancy, apart from its frame and its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    /// The most bytes that a work-group can address.
    pub limit: u64,
    /// The hardware's allocation unit.
    pub granule: u64,
    /// Work-items in a wave.
    pub wave_size: u32,
    /// The least and the most work-items in a group.
    pub group_size: (u32, u32),
    unit: Unit,
    max_waves: u32,
    wave_cap: u32,
    /// From `amdgpu-waves-per-eu`.
    requested_waves: Option<(u32, u32)>,
    /// The work-items and the dynamic bytes that it is expected to have. `llc` knows neither.
    expected_size: Option<u32>,
    dynamic_bytes: u64,
}

impl Launch {
    /// Reads a kernel's attributes. Like `llc`, it ignores a range that makes no sense.
    pub fn of(kernel: &Function, target: &Target) -> Self {
        let features = kernel.attribute("target-features").unwrap_or("");
        let has = |name| {
            features.rsplit(',').find(|f| f.get(1..) == Some(name)).is_some_and(|f| f.starts_with('+'))
        };
        // Only processors that default to 32 lanes can run both sizes.
        let wave_size = if target.wave_size == 32 && has("wavefrontsize64") { 64 } else { target.wave_size };
        Self {
            limit: target.limit,
            granule: target.granule,
            wave_size,
            group_size: group_size_range(kernel),
            unit: target.cu_mode.filter(|_| has("cumode")).unwrap_or(target.unit),
            max_waves: target.max_waves,
            wave_cap: target.wave_cap.unwrap_or(target.max_waves),
            requested_waves: range(kernel, "amdgpu-waves-per-eu", target.max_waves),
            expected_size: None,
            dynamic_bytes: 0,
        }
    }

    /// The same kernel, launched with so many work-items and bytes of dynamic LDS.
    pub fn expecting(self, size: Option<u32>, dynamic_bytes: u64) -> Self {
        Self { expected_size: size, dynamic_bytes, ..self }
    }

    /// Waves per SIMD as the hardware allocates LDS; 0 past the limit.
    pub fn waves(&self, bytes: u64) -> u32 {
        let group_size = self.expected_size.map_or(self.group_size, |size| (size, size));
        match bytes.saturating_add(self.dynamic_bytes) {
            bytes if bytes > self.limit => 0,
            bytes => Self { group_size, ..*self }.bound(bytes.next_multiple_of(self.granule)),
        }
    }

    /// Waves per SIMD as `llc` 22 prints them, which ignores the granule.
    pub fn llc_waves(&self, bytes: u64) -> u32 {
        if bytes > self.limit { 0 } else { self.bound(bytes) }
    }

    /// The ranges of frame sizes within which neither figure changes.
    pub fn tiers(&self) -> Vec<Tier> {
        let shares = (1..=u64::from(self.slots())).map(|groups| self.unit.lds / groups);
        let before_dynamic = |bytes: u64| bytes.saturating_sub(self.dynamic_bytes);
        let steps = shares.flat_map(|share| [share, before_dynamic(share - share % self.granule)]);
        let steps = steps.chain([before_dynamic(self.limit)]);
        let mut steps: Vec<u64> = steps.filter(|&step| step < self.limit).chain([self.limit]).collect();
        steps.sort_unstable();
        let mut tiers: Vec<Tier> = Vec::new();
        for up_to in steps {
            let tier = Tier { up_to, waves: self.waves(up_to), llc_waves: self.llc_waves(up_to) };
            tiers.pop_if(|last| (last.waves, last.llc_waves) == (tier.waves, tier.llc_waves));
            tiers.push(tier);
        }
        tiers
    }

    /// The size up to which `llc` fills a frame of `bytes` with private arrays.
    #[doc(hidden)]
    pub fn promotion_limit(&self, bytes: u64) -> u64 {
        let groups = self.llc_waves(bytes) * self.unit.simds / self.group_size.1.div_ceil(self.wave_size);
        self.unit.lds / u64::from(groups.max(1))
    }

    fn slots(&self) -> u32 {
        self.max_waves * self.unit.simds
    }

    /// The best case over the range of group sizes.
    fn bound(&self, bytes: u64) -> u32 {
        let slots = self.slots();
        let by_lds = (self.unit.lds / bytes.max(1)).clamp(1, slots.into()) as u32;
        let groups = |waves: u32| {
            by_lds.min(if waves == 1 { slots } else { (slots / waves).clamp(1, self.unit.max_groups) })
        };
        let (fewest, most) =
            (self.group_size.0.div_ceil(self.wave_size), self.group_size.1.div_ceil(self.wave_size));
        let (small, large) = (fewest * groups(fewest), most * groups(most));
        let resident = if large >= small {
            large
        } else {
            small + groups(fewest) * (slots.saturating_sub(small) / groups(fewest)).min(most - fewest)
        };
        let waves = resident.div_ceil(self.unit.simds).min(self.max_waves);
        let for_one_group = most.div_ceil(self.unit.simds).min(waves);
        let honoured = |&(least, most): &(u32, u32)| {
            (for_one_group..=waves.min(most)).contains(&least) && most <= self.max_waves
        };
        self.requested_waves.filter(honoured).map_or(waves, |(_, most)| waves.min(most)).min(self.wave_cap)
    }
}

/// The least and the most work-items that a kernel's attribute allows.
pub(crate) fn group_size_range(kernel: &Function) -> (u32, u32) {
    let is_possible = |&(least, most): &(u32, u32)| 1 <= least && least <= most && most <= MAX_GROUP_SIZE;
    range(kernel, GROUP_SIZE, 0).filter(is_possible).unwrap_or((1, MAX_GROUP_SIZE))
}

/// An attribute of the form `A,B`, or `A` with `second` as its other half.
fn range(kernel: &Function, name: &str, second: u32) -> Option<(u32, u32)> {
    let mut numbers = kernel.attribute(name)?.split(',').map(|number| number.trim().parse().ok());
    Some((numbers.next()??, numbers.next().unwrap_or(Some(second))?))
}
