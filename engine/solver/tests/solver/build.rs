//! Problems in the shapes that the shipped rules give.

use lds_solver::*;

pub const DEFAULT: [Term; 6] =
    [Term::Occupancy, Term::LlcOccupancy, Term::Gain, Term::Allocated, Term::Access, Term::Bytes];

pub fn levels(terms: &[Term]) -> Vec<Vec<(Term, u64)>> {
    terms.iter().map(|&term| vec![(term, 1)]).collect()
}

/// A kernel with up to `waves` waves that share `limit` bytes.
pub fn kernel(limit: u64, granule: u64, waves: u32) -> Kernel {
    let tier = |waves: u32| Tier { up_to: limit / u64::from(waves), waves, llc_waves: waves };
    let tiers = (1..=waves).rev().map(tier).collect();
    Kernel { limit, occupied: 0, sealed: false, dynamic: false, granule, weight: 1, tiers }
}

/// Kernels with 64 KiB, under the default objective.
pub fn gpu(kernels: usize) -> Problem {
    Problem {
        kernels: vec![kernel(65536, 512, 8); kernels],
        objective: levels(&DEFAULT),
        ..Problem::default()
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

/// Ways to add to a problem. A variable without a size goes at the end.
pub trait Build {
    fn problem(&mut self) -> &mut Problem;

    fn variable(&mut self, size: u64, align: u64) -> VariableId {
        push(
            &mut self.problem().variables,
            Variable { size, align, preferred_align: align, is_worth_padding: false },
        )
    }

    fn site(&mut self, site: Site) -> SiteId {
        push(&mut self.problem().sites, site)
    }

    fn operation(&mut self, price: u64) -> OperationId {
        push(&mut self.problem().prices, price)
    }

    fn late(&mut self, late: Late) -> LateId {
        push(&mut self.problem().late, late)
    }

    fn compare(&mut self, left: Late, op: LateOp, right: i64) -> LateId {
        let (left, right) = (self.late(left), self.late(Late::Int(right)));
        self.late(Late::Binary(op, left, right))
    }

    /// Adds a firing, with the makers of its sites as parents.
    fn add(&mut self, mut firing: Firing) -> FiringId {
        for &site in &firing.claims {
            if let Site::MadeBy(maker) = self.problem().sites[site as usize] {
                firing.parents.push(maker);
            }
        }
        push(&mut self.problem().firings, firing)
    }

    fn tied(&mut self, variable: VariableId, kernels: &[KernelId]) -> Placement {
        let is_dynamic = self.problem().variables[variable as usize].size == 0;
        let position = if is_dynamic { Position::End } else { Position::Anywhere };
        Placement { variable, kernels: kernels.into(), position }
    }

    fn untied(&mut self, variable: VariableId, kernels: &[KernelId]) -> Vec<Placement> {
        kernels.iter().map(|&kernel| self.tied(variable, &[kernel])).collect()
    }

    fn fixed(&mut self, site: SiteId, variable: VariableId, kernels: &[KernelId]) -> FiringId {
        let placements = vec![self.tied(variable, kernels)];
        self.add(Firing { claims: vec![site], placements, ..Firing::default() })
    }

    fn table(
        &mut self,
        site: SiteId,
        variable: VariableId,
        kernels: &[KernelId],
        id: OperationId,
    ) -> FiringId {
        let (placements, operations) = (self.untied(variable, kernels), vec![id, self.operation(9)]);
        self.add(Firing { claims: vec![site], placements, operations, ..Firing::default() })
    }

    fn select(
        &mut self,
        site: SiteId,
        variable: VariableId,
        kernels: &[KernelId],
        id: OperationId,
        most: i64,
    ) -> FiringId {
        let (placements, operations) = (self.untied(variable, kernels), vec![id, self.operation(3)]);
        let addresses = kernels.iter().map(|&kernel| self.late(Late::Address(variable, kernel))).collect();
        let requires = vec![self.compare(Late::Distinct(addresses), LateOp::Le, most)];
        self.add(Firing { claims: vec![site], placements, operations, requires, ..Firing::default() })
    }

    /// A new variable with one required site, which only a tie can claim.
    fn forced(&mut self, size: u64, align: u64, kernels: &[KernelId]) -> VariableId {
        let (variable, site) = (self.variable(size, align), self.site(Site::Required));
        self.fixed(site, variable, kernels);
        variable
    }

    /// A required site with the firings of `default`; `id` is its function's read of the kernel id.
    fn any_way(&mut self, variable: VariableId, kernels: &[KernelId], id: OperationId) {
        let site = self.site(Site::Required);
        self.fixed(site, variable, kernels);
        if kernels.len() > 1 {
            self.select(site, variable, kernels, id, 3);
            self.table(site, variable, kernels, id);
        }
    }

    /// An optional firing that makes a variable, which a second firing places.
    fn buffer(&mut self, size: u64, align: u64, kernel: KernelId, gain: i64) -> FiringId {
        let claims = vec![self.site(Site::Optional)];
        let firing = self.add(Firing { optional: true, claims, gain, ..Firing::default() });
        let (variable, site) = (self.variable(size, align), self.site(Site::MadeBy(firing)));
        self.fixed(site, variable, &[kernel]);
        firing
    }

    fn share(&mut self, a: VariableId, b: VariableId, kernel: KernelId) -> FiringId {
        self.add(Firing { shares: vec![(a, b, kernel)], ..Firing::default() })
    }

    fn pin(&mut self, variable: VariableId, kernels: &[KernelId], at: u64) -> FiringId {
        let placements = vec![Placement { variable, kernels: kernels.into(), position: Position::At(at) }];
        self.add(Firing { must: true, placements, ..Firing::default() })
    }
}

impl Build for Problem {
    fn problem(&mut self) -> &mut Problem {
        self
    }
}
