//! The contract, checked the slow and obvious way, with none of the solver's code.

use lds_solver::*;

/// Fails with the reason unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        if !$condition {
            return Err(format!($($reason)+));
        }
    };
}

pub fn chosen<'a>(problem: &'a Problem, choice: &'a [bool]) -> impl Iterator<Item = &'a Firing> + Clone {
    problem.firings.iter().zip(choice).filter(|pair| *pair.1).map(|pair| pair.0)
}

/// Whether these firings can be chosen together.
pub fn check_choice(problem: &Problem, choice: &[bool]) -> Result<(), String> {
    let mut claims = vec![0; problem.sites.len()];
    chosen(problem, choice).flat_map(|f| &f.claims).for_each(|&site| claims[site as usize] += 1);
    for (id, site) in problem.sites.iter().enumerate() {
        let needed = *site == Site::Required || matches!(site, Site::MadeBy(by) if choice[*by as usize]);
        ensure!(claims[id] == 1 || claims[id] == 0 && !needed, "site {id} has {} claims", claims[id]);
    }
    let touched: Vec<_> = chosen(problem, choice).flat_map(|firing| &firing.touches).collect();
    for (id, firing) in problem.firings.iter().enumerate() {
        let is_ready = firing.parents.iter().all(|&parent| choice[parent as usize]);
        if !choice[id] {
            ensure!(!(firing.must && is_ready), "must {id} is not chosen");
            continue;
        }
        ensure!(is_ready, "{id} lacks a parent");
        let is_taken = |site: &SiteId| claims[*site as usize] > 0 && !firing.claims.contains(site);
        ensure!(!firing.relies_on.iter().any(is_taken), "{id} relies on a claimed site");
        let is_void = firing.shares.iter().any(|(a, b, _)| touched.contains(&a) || touched.contains(&b));
        ensure!(!is_void, "{id} shares a touched variable");
    }
    Ok(())
}

/// The variables that the choice puts in each kernel, sorted, and whether each is at the end.
pub fn contents(problem: &Problem, choice: &[bool]) -> Vec<Vec<(VariableId, bool)>> {
    let mut all = vec![Vec::new(); problem.kernels.len()];
    for placement in chosen(problem, choice).flat_map(|firing| &firing.placements) {
        for &kernel in placement.kernels.iter() {
            all[kernel as usize].push((placement.variable, placement.position == Position::End));
        }
    }
    for variables in &mut all {
        variables.sort();
        variables.dedup();
    }
    all
}

/// Whether the frames suit the choice. Limits are left to [`check_limits`].
pub fn check_layout(problem: &Problem, choice: &[bool], frames: &[Frame]) -> Result<(), String> {
    let shares: Vec<_> = chosen(problem, choice).flat_map(|firing| &firing.shares).copied().collect();
    for ((frame, variables), k) in frames.iter().zip(contents(problem, choice)).zip(0..) {
        let kernel = &problem.kernels[k as usize];
        let listed = frame.addresses.iter().map(|entry| entry.0);
        ensure!(listed.eq(variables.iter().map(|entry| entry.0)), "kernel {k} has the wrong variables");
        let (mut top, mut end_align) = (kernel.occupied, None);
        for (&(v, address), &(_, at_end)) in frame.addresses.iter().zip(&variables) {
            let Variable { size, align, .. } = problem.variables[v as usize];
            ensure!(address % align == 0 && address >= kernel.occupied, "{v} is misplaced in {k}");
            ensure!(!at_end || address == frame.size, "{v} is not at the end of {k}");
            end_align = end_align.max(at_end.then_some(align));
            top = top.max(address + size);
            for &(w, other) in frame.addresses.iter().filter(|entry| entry.0 < v) {
                let meet =
                    address.max(other) < (address + size).min(other + problem.variables[w as usize].size);
                let may = || shares.contains(&(v, w, k)) || shares.contains(&(w, v, k));
                ensure!(!meet || may(), "{v} and {w} overlap in {k}");
            }
        }
        ensure!((frame.size, frame.end_align) == (top, end_align), "kernel {k} has the wrong size");
    }
    for placement in chosen(problem, choice).flat_map(|firing| &firing.placements) {
        let address = |&kernel: &KernelId| frames[kernel as usize].address(placement.variable);
        let wanted =
            if let Position::At(at) = placement.position { Some(at) } else { address(&placement.kernels[0]) };
        ensure!(placement.kernels.iter().all(|k| address(k) == wanted), "{placement:?} is not kept");
    }
    let values = problem.evaluate_all(frames);
    let mut requires = chosen(problem, choice).flat_map(|firing| &firing.requires);
    ensure!(requires.all(|&late| values[late as usize].is_some_and(|v| v != 0)), "a condition is not met");
    Ok(())
}

pub fn reserved(problem: &Problem, choice: &[bool]) -> Vec<Option<u64>> {
    let mut all = vec![None; problem.kernels.len()];
    for &(kernel, bytes) in chosen(problem, choice).flat_map(|firing| &firing.reserves) {
        all[kernel as usize] = all[kernel as usize].max(Some(bytes));
    }
    all
}

fn needed(frame: &Frame) -> u64 {
    frame.size + frame.reserved.unwrap_or(0)
}

pub fn check_limits(problem: &Problem, frames: &[Frame]) -> Result<(), String> {
    for (kernel, frame) in problem.kernels.iter().zip(frames) {
        ensure!(needed(frame) <= kernel.limit, "over the limit");
        ensure!(!kernel.sealed || frame.size == kernel.occupied, "a sealed frame grew");
    }
    Ok(())
}

/// Whether a solution keeps every constraint.
pub fn check(problem: &Problem, solution: &Solution) -> Result<(), String> {
    check_choice(problem, &solution.chosen)?;
    check_layout(problem, &solution.chosen, &solution.frames)?;
    let reported = solution.frames.iter().map(|frame| frame.reserved);
    ensure!(reported.eq(reserved(problem, &solution.chosen)), "wrong reserves");
    ensure!(solution.frames.iter().all(|frame| frame.floor <= frame.size), "a frame is below its floor");
    check_limits(problem, &solution.frames)
}

/// Each kernel's tier; higher is worse.
pub fn tiers(problem: &Problem, frames: &[Frame]) -> Vec<usize> {
    let tier =
        |(kernel, frame): (&Kernel, &Frame)| kernel.tiers.iter().filter(|t| t.up_to < needed(frame)).count();
    problem.kernels.iter().zip(frames).map(tier).collect()
}

pub fn term(problem: &Problem, choice: &[bool], frames: &[Frame], term: Term) -> i128 {
    let over_kernels = |amount: &dyn Fn(&Kernel, &Frame) -> u64| {
        problem.kernels.iter().zip(frames).map(|(k, frame)| i128::from(k.weight * amount(k, frame))).sum()
    };
    let lost = |waves: fn(&Tier) -> u32| {
        over_kernels(&|kernel, frame| {
            let now = kernel.tiers.iter().find(|tier| tier.up_to >= needed(frame));
            (waves(&kernel.tiers[0]) - now.map_or(0, waves)).into()
        })
    };
    match term {
        Term::Occupancy => lost(|tier| tier.waves),
        Term::LlcOccupancy => lost(|tier| tier.llc_waves),
        Term::Gain => chosen(problem, choice).map(|firing| -i128::from(firing.gain)).sum(),
        Term::Allocated => over_kernels(&|kernel, frame| match kernel.dynamic || frame.end_align.is_some() {
            true => frame.size,
            false => frame.size.next_multiple_of(kernel.granule),
        }),
        Term::Access => {
            let paid: std::collections::BTreeSet<_> =
                chosen(problem, choice).flat_map(|f| &f.operations).collect();
            paid.into_iter().map(|&operation| i128::from(problem.prices[operation as usize])).sum()
        }
        Term::Bytes => over_kernels(&|_, frame| frame.size),
        Term::Charge(index) => {
            chosen(problem, choice).map(|it| i128::from(it.charges[usize::from(index)])).sum()
        }
    }
}

pub fn cost(problem: &Problem, choice: &[bool], frames: &[Frame]) -> Vec<i128> {
    let weighted = |&(which, weight): &(Term, u64)| i128::from(weight) * term(problem, choice, frames, which);
    problem.objective.iter().map(|level| level.iter().map(weighted).sum()).collect()
}
