//! Which firings win, and where their variables go.

use lds_solver::*;

use crate::build::{Build, DEFAULT, gpu, kernel, levels};
use crate::{check, solved};

fn sizes(solution: &Solution) -> Vec<u64> {
    solution.frames.iter().map(|frame| frame.size).collect()
}

fn access(problem: &Problem, solution: &Solution) -> i128 {
    check::term(problem, &solution.chosen, &solution.frames, Term::Access)
}

/// Three kernels, each with two of three variables, which cannot all be fixed without a hole.
pub fn triangle(size: u64) -> Problem {
    let mut problem = gpu(3);
    for kernels in [[0, 1], [1, 2], [0, 2]] {
        let (variable, id) = (problem.variable(size, 4), problem.operation(1));
        problem.any_way(variable, &kernels, id);
    }
    problem
}

#[test]
fn a_hole_within_the_granule_beats_a_lookup() {
    let problem = triangle(100);
    let solution = solved(&problem);
    assert_eq!((access(&problem, &solution), sizes(&solution).iter().sum()), (0, 800));
    assert!(solution.groups[0].proven);
}

#[test]
fn a_lookup_beats_another_granule_unless_access_comes_first() {
    let mut problem = triangle(1024);
    let solution = solved(&problem);
    assert_eq!((access(&problem, &solution), sizes(&solution)), (4, vec![2048; 3]));
    problem.objective = levels(&[Term::Occupancy, Term::Access, Term::Allocated]);
    assert_eq!(access(&problem, &solved(&problem)), 0);
}

#[test]
fn addresses_are_gathered_for_a_select() {
    // Every subset of four variables has a kernel, and no kernel has a byte to spare.
    let mut problem = gpu(15);
    for (bit, size) in [512, 1024, 2048, 4096].into_iter().enumerate() {
        let kernels: Vec<KernelId> = (0..15).filter(|kernel| (kernel + 1) >> bit & 1 == 1).collect();
        let (variable, id) = (problem.variable(size, 4), problem.operation(1));
        problem.any_way(variable, &kernels, id);
    }
    let solution = solved(&problem);
    assert!(solution.frames.iter().all(|frame| frame.size == frame.floor));
    assert!(access(&problem, &solution) <= 4 + 4 + 10);
}

#[test]
fn ends_are_tied_only_where_they_agree() {
    let mut problem = gpu(3);
    [(60, 0), (64, 1), (100, 2)].into_iter().for_each(|(size, k)| _ = problem.forced(size, 4, &[k]));
    let (dynamic, id) = (problem.variable(0, 16), problem.operation(1));
    problem.any_way(dynamic, &[0, 1], id);
    problem.any_way(dynamic, &[1, 2], id);
    let solution = solved(&problem);
    assert_eq!((access(&problem, &solution), sizes(&solution)), (4, vec![64, 64, 112]));
}

#[test]
fn optional_firings_fill_the_tier_with_the_most_gain() {
    let mut problem = gpu(1);
    problem.forced(4096, 4, &[0]);
    let offers = [(3000, 40), (2048, 25), (2048, 25), (5000, 900)];
    let firings = offers.map(|(size, gain)| problem.buffer(size, 16, 0, gain));
    let solution = solved(&problem);
    assert_eq!(firings.map(|firing| solution.chosen[firing as usize]), [false, true, true, false]);
    problem.objective = levels(&[Term::Gain]);
    assert_eq!(sizes(&solved(&problem)), [8192]);
}

#[test]
fn three_phases_share_one_array_and_idle_shares_go() {
    let mut problem = gpu(1);
    let [a, b, c] = [(); 3].map(|()| problem.forced(24 << 10, 16, &[0]));
    let [flag, count] = [(); 2].map(|()| problem.forced(4, 4, &[0]));
    let always = problem.forced(64, 4, &[0]);
    let shares = [(a, b), (a, c), (b, c), (flag, always), (flag, count)].map(|(x, y)| problem.share(x, y, 0));
    let solution = solved(&problem);
    assert_eq!(sizes(&solution), [(24 << 10) + 68]);
    assert_eq!(shares.iter().filter(|&&share| solution.chosen[share as usize]).count(), 4);
}

#[test]
fn variables_with_a_bound_on_their_address_go_low() {
    let mut problem = Problem { kernels: vec![kernel(160 << 10, 1280, 8)], ..gpu(1) };
    problem.forced(70_000, 16, &[0]);
    for size in [60_000, 10_000, 30] {
        let variable = problem.forced(size, 4, &[0]);
        let low = problem.compare(Late::Address(variable, 0), LateOp::Lt, 65536);
        problem.firings.last_mut().unwrap().requires.push(low);
    }
    assert_eq!(sizes(&solved(&problem)), [140_032]);
}

#[test]
fn preferred_alignments_are_given_where_they_cost_no_byte() {
    let mut problem = gpu(2);
    problem.forced(4, 4, &[0, 1]);
    let wide = [problem.forced(64, 1, &[0, 1]), problem.forced(32, 4, &[0, 1])];
    let odd = problem.forced(17, 1, &[1]);
    [wide[0], wide[1], odd].into_iter().for_each(|v| problem.variables[v as usize].preferred_align = 16);
    let solution = solved(&problem);
    assert_eq!(sizes(&solution), [100, 117]);
    assert!(wide.iter().all(|&variable| solution.frames[0].address(variable).unwrap().is_multiple_of(16)));
}

#[test]
fn padding_for_alignment_takes_only_allocated_bytes() {
    let padded = |size, terms: &[Term]| {
        let mut problem = Problem { objective: levels(terms), ..gpu(1) };
        (0..2).for_each(|_| _ = problem.forced(size, 1, &[0]));
        problem
            .variables
            .iter_mut()
            .for_each(|variable| (variable.preferred_align, variable.is_worth_padding) = (16, true));
        sizes(&solve(&problem, DEFAULT_EFFORT))[0]
    };
    assert_eq!(padded(129, &DEFAULT), 144 + 129);
    assert_eq!(padded(129, &[Term::Bytes]), 129 + 129);
    assert_eq!(padded(767, &DEFAULT), 768 + 767);
    assert_eq!(padded(257 + 512, &[Term::Occupancy, Term::Bytes, Term::Allocated]), 2 * 769);
}

#[test]
fn the_earlier_of_two_equal_firings_wins() {
    let mut problem = gpu(2);
    let (variable, site) = (problem.variable(8, 4), problem.site(Site::Required));
    problem.fixed(site, variable, &[0, 1]);
    let placements = problem.untied(variable, &[0, 1]);
    problem.add(Firing { claims: vec![site], placements, ..Firing::default() });
    assert_eq!(solved(&problem).chosen, [true, false]);
}

#[test]
fn thousands_of_kernels_each_keep_their_own_allocation() {
    let mut problem = gpu(2000);
    let mut rng = fastrand::Rng::with_seed(1);
    for first in 0..2000 {
        let reach = if first % 1000 == 0 { 2000 } else { 4 };
        let kernels: Vec<KernelId> =
            (first..2000).take(reach).filter(|&k| k == first || rng.bool()).collect();
        let (variable, id) = (problem.variable(rng.u64(1..400), 1 << rng.u32(..5)), problem.operation(1));
        problem.any_way(variable, &kernels, id);
    }
    let solution = solved(&problem);
    assert!(solution.frames.iter().all(|frame| frame.size.div_ceil(512) == frame.floor.div_ceil(512)));
    assert!(access(&problem, &solution) < 4 * 300, "{}", access(&problem, &solution));
}
