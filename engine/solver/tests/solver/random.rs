//! Seeded problems that use every feature.

use fastrand::Rng;
use lds_solver::*;

use crate::build::{Build, DEFAULT, kernel, levels};

/// How large a problem is.
#[derive(Clone, Copy)]
pub struct Scale {
    pub kernels: u32,
    pub variables: u32,
    pub extras: u32,
    pub largest: u64,
    pub limit: u64,
}

/// A variable, with a site and the kernels that reach it.
struct Use {
    variable: VariableId,
    site: SiteId,
    kernels: Vec<KernelId>,
}

struct Generator {
    rng: Rng,
    scale: Scale,
    problem: Problem,
    /// The kernels and the uses of the piece at hand.
    first_kernel: KernelId,
    uses: Vec<Use>,
}

pub fn problem(seed: u64, scale: Scale) -> Problem {
    pieces(seed, scale, 1)
}

/// So many problems in one, which share no variable.
pub fn pieces(seed: u64, scale: Scale, count: u32) -> Problem {
    let (rng, problem) = (Rng::with_seed(seed), Problem::default());
    let mut generator = Generator { rng, scale, problem, first_kernel: 0, uses: Vec::new() };
    generator.objective();
    for _ in 0..count {
        (generator.first_kernel, generator.uses) = (generator.problem.kernels.len() as u32, Vec::new());
        (0..generator.rng.u32(1..=scale.kernels)).for_each(|_| generator.kernel());
        let kernel_ids = [generator.problem.operation(1), generator.problem.operation(2)];
        (0..generator.rng.u32(1..=scale.variables)).for_each(|_| generator.variable(kernel_ids));
        (0..generator.rng.u32(..=scale.extras)).for_each(|_| generator.extra());
    }
    generator.problem
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn objective(&mut self) {
        let mut terms = DEFAULT;
        if self.one_in(2) {
            self.rng.shuffle(&mut terms);
        }
        self.problem.objective = levels(&terms);
        if self.one_in(4) {
            let (term, _) = self.problem.objective.remove(self.rng.u32(..6) as usize)[0];
            self.problem.objective[self.rng.u32(..5) as usize].push((term, self.rng.u64(..4)));
        }
    }

    fn kernel(&mut self) {
        let mut kernel =
            kernel(self.scale.limit - self.rng.u64(..3), self.rng.u64(1..=self.scale.largest), 3);
        kernel.weight = self.rng.u64(1..3);
        kernel.dynamic = self.one_in(6);
        kernel.occupied = if self.one_in(5) { self.rng.u64(..4) } else { 0 };
        kernel.sealed = self.one_in(20 * self.scale.kernels);
        self.problem.kernels.push(kernel);
    }

    fn kernels(&mut self) -> Vec<KernelId> {
        let own = self.first_kernel..self.problem.kernels.len() as u32;
        let sure = self.rng.u32(own.clone());
        own.filter(|&kernel| kernel == sure || self.one_in(2)).collect()
    }

    fn shape(&mut self) -> (u64, u64) {
        (self.rng.u64(1..=self.scale.largest), 1 << self.rng.u32(..=self.scale.largest.ilog2()))
    }

    fn variable(&mut self, kernel_ids: [OperationId; 2]) {
        let (size, align) = self.shape();
        let size = if self.one_in(6) { 0 } else { size };
        let variable = self.problem.variable(size, align);
        self.problem.variables[variable as usize].preferred_align <<= self.rng.u32(..2);
        for _ in 0..1 + u32::from(self.one_in(4)) {
            let (site, kernels) = (self.problem.site(Site::Required), self.kernels());
            let id = kernel_ids[usize::from(self.rng.bool())];
            let ways =
                if kernels.len() == 1 { 1 } else { [1, 2, 3, 3, 3, 6, 7, 7][self.rng.u32(..8) as usize] };
            (ways & 1 != 0).then(|| self.problem.fixed(site, variable, &kernels));
            (ways & 4 != 0).then(|| self.problem.select(site, variable, &kernels, id, self.rng.i64(1..3)));
            (ways & 2 != 0).then(|| self.problem.table(site, variable, &kernels, id));
            self.uses.push(Use { variable, site, kernels });
        }
    }

    fn condition(&mut self, variable: VariableId, kernel: KernelId) -> LateId {
        let (address, bound) = (Late::Address(variable, kernel), self.rng.i64(1..self.scale.limit as i64));
        match self.rng.u32(..5) {
            0 => self.problem.compare(address, LateOp::Ge, bound / 2),
            1 => self.problem.compare(Late::Bytes(kernel), LateOp::Le, bound + 3),
            2 => self.problem.compare(address, LateOp::Rem, 3),
            _ => self.problem.compare(address, LateOp::Lt, bound),
        }
    }

    fn extra(&mut self) {
        let Use { variable, site, ref kernels } = self.uses[self.rng.u32(..self.uses.len() as u32) as usize];
        let other = self.uses[self.rng.u32(..self.uses.len() as u32) as usize].variable;
        let (kernels, gain, (size, align)) = (kernels.clone(), self.rng.i64(-1..6), self.shape());
        let is_static = [variable, other].iter().all(|&v| self.problem.variables[v as usize].size > 0);
        let last = self.problem.firings.len() as u32 - 1;
        let firing = match self.rng.u32(..11) {
            0 | 1 => {
                self.problem.buffer(size, align, kernels[0], gain);
                return;
            }
            2..=4 if is_static && other != variable => {
                self.problem.share(variable, other, kernels[0]);
                return;
            }
            5 if is_static => {
                let at = self.rng.u64(..self.scale.limit / 2)
                    & !(self.problem.variables[variable as usize].align - 1);
                self.problem.pin(variable, &kernels, at);
                return;
            }
            6 => return self.pointer(variable, site, &kernels),
            7 => Firing { optional: true, claims: vec![site], gain, ..Firing::default() },
            8 => Firing { touches: vec![variable], gain, ..self.must_or_optional() },
            9 => {
                let relied = self.problem.sites.iter().rposition(|&site| site == Site::Optional);
                Firing {
                    relies_on: relied.iter().map(|&site| site as u32).collect(),
                    gain,
                    ..self.must_or_optional()
                }
            }
            _ => {
                let parents = if self.one_in(2) { vec![last] } else { Vec::new() };
                Firing { must: true, parents, reserves: vec![(kernels[0], size)], ..Firing::default() }
            }
        };
        self.problem.add(firing);
    }

    fn must_or_optional(&mut self) -> Firing {
        let must = self.one_in(3);
        Firing { must, optional: !must, ..Firing::default() }
    }

    /// A rival for a site that has a condition, and at times makes a cell.
    fn pointer(&mut self, variable: VariableId, site: SiteId, kernels: &[KernelId]) {
        let (placements, requires) =
            (self.problem.untied(variable, kernels), vec![self.condition(variable, kernels[0])]);
        let (must, operations) = (self.one_in(4), vec![self.problem.operation(self.rng.u64(..6))]);
        let claims = vec![site];
        let firing =
            self.problem.add(Firing { must, claims, placements, requires, operations, ..Firing::default() });
        if self.one_in(2) {
            let (cell, made) = (self.problem.variable(2, 2), self.problem.site(Site::MadeBy(firing)));
            (!self.one_in(8)).then(|| self.problem.fixed(made, cell, kernels));
        }
    }
}
