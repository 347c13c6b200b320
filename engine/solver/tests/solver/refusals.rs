//! Faults of problems without an answer, and the reasons why firings lose.

use lds_solver::*;

use crate::build::{Build, gpu};
use crate::choices::triangle;
use crate::solved;

fn faults(problem: &Problem) -> Vec<Fault> {
    solve(problem, DEFAULT_EFFORT).faults
}

fn rejection(problem: &Problem, firing: FiringId) -> Rejection {
    let solution = solved(problem);
    assert!(!solution.chosen[firing as usize]);
    rejections(problem, &solution, &[firing]).remove(0)
}

#[test]
fn a_frame_over_the_limit_is_still_packed() {
    let mut problem = gpu(3);
    (0..17).for_each(|_| _ = problem.forced(4096, 4, &[0, 1]));
    let solution = solve(&problem, DEFAULT_EFFORT);
    assert_eq!(solution.faults, [Fault::OverLimit(0), Fault::OverLimit(1)]);
    assert_eq!(solution.frames[0].size, 68 << 10);
}

#[test]
fn huge_sizes_saturate() {
    let mut problem = triangle(u64::MAX - 1);
    problem.forced(1 << 63, 1 << 32, &[0, 1]);
    problem.forced(0, 16, &[1, 2]);
    problem.buffer(u64::MAX, 8, 0, i64::MAX);
    let solution = solve(&problem, DEFAULT_EFFORT);
    assert_eq!(solution.faults, [0, 1, 2].map(Fault::OverLimit));
    assert!(solution.frames.iter().all(|frame| frame.size == u64::MAX));
}

#[test]
fn sites_need_exactly_one_firing() {
    let mut problem = gpu(1);
    let site = problem.site(Site::Required);
    assert_eq!(faults(&problem), [Fault::Unclaimed(site)]);
    let [a, b] =
        [(); 2].map(|()| problem.add(Firing { must: true, claims: vec![site], ..Firing::default() }));
    assert_eq!(faults(&problem), [Fault::Conflict(a, b)]);
}

#[test]
fn a_sealed_frame_neither_grows_nor_is_padded() {
    for (size, align, expected) in
        [(0, 4, vec![]), (0, 16, vec![Fault::Sealed(0)]), (4, 4, vec![Fault::Sealed(0)])]
    {
        let mut problem = gpu(1);
        (problem.kernels[0].occupied, problem.kernels[0].sealed) = (20, true);
        problem.forced(size, align, &[0]);
        assert_eq!(faults(&problem), expected);
    }
}

#[test]
fn named_addresses_must_be_aligned_free_and_agreed() {
    let pinned = |pins: &[(VariableId, u64)]| {
        let mut problem = gpu(1);
        problem.kernels[0].occupied = 8;
        (0..2).for_each(|_| _ = problem.forced(16, 4, &[0]));
        pins.iter().for_each(|&(variable, at)| _ = problem.pin(variable, &[0], at));
        faults(&problem)
    };
    assert_eq!(pinned(&[(0, 8), (1, 24)]), []);
    assert_eq!(pinned(&[(0, 10)]), [Fault::BadAddress(2, 0)]);
    assert_eq!(pinned(&[(1, 4)]), [Fault::BadAddress(2, 1)]);
    assert_eq!(pinned(&[(0, 8), (1, 20)]), [Fault::Conflict(2, 3)]);
    assert_eq!(pinned(&[(0, 8), (0, 64)]), [Fault::Conflict(2, 3)]);
}

#[test]
fn a_condition_that_cannot_be_met_is_named() {
    let mut problem = gpu(1);
    problem.forced(100, 4, &[0]);
    let requires = [100, 99].map(|most| problem.compare(Late::Bytes(0), LateOp::Le, most)).to_vec();
    let wish = problem.add(Firing { optional: true, gain: 1, requires, ..Firing::default() });
    assert_eq!(rejection(&problem, wish), Rejection::Unmet(1));
    problem.firings[wish as usize].must = true;
    assert_eq!(faults(&problem), [Fault::Unmet(wish, 1)]);
}

#[test]
fn losers_name_the_winner_and_the_term() {
    let problem = triangle(1024);
    let solution = solved(&problem);
    let select = (1..9).step_by(3).find(|&firing| solution.chosen[firing as usize]);
    let outbid = |term| Rejection::Outbid { winner: select, term: Some(term) };
    assert_eq!(rejection(&problem, select.unwrap() + 1), outbid((Term::Access, 6)));
    assert_eq!(rejection(&problem, select.unwrap() - 1), outbid((Term::Allocated, 2048)));
}

#[test]
fn firings_lose_with_their_parents_and_children() {
    let mut problem = gpu(1);
    let useless = problem.buffer(64, 4, 0, 0);
    let stranded = problem.add(Firing { optional: true, gain: 5, ..Firing::default() });
    let site = problem.site(Site::MadeBy(stranded));
    assert_eq!(
        rejection(&problem, useless),
        Rejection::Outbid { winner: None, term: Some((Term::Allocated, 512)) }
    );
    assert_eq!(rejection(&problem, useless + 1), Rejection::Parent(useless));
    assert_eq!(rejection(&problem, stranded), Rejection::Unclaimable(site));
}

#[test]
fn freeing_the_advised_bytes_is_just_enough() {
    let with = |held, wanted| {
        let mut problem = gpu(1);
        problem.forced(held, 4, &[0]);
        let buffer = problem.buffer(wanted, 16, 0, 1);
        (problem, buffer)
    };
    // Freeing 838 of the second case's bytes reaches a tier that ends at 8,192.
    let cases = [
        (8000, 1024, 192, Some((8, 7)), 832),
        (8200, 2000, 1162, Some((7, 6)), 2008),
        (65_000, 1024, 536, None, 488),
    ];
    for (held, wanted, left, waves, freed) in cases {
        let (problem, buffer) = with(held, wanted);
        assert_eq!(rejection(&problem, buffer), Rejection::OverBudget { kernel: 0, wanted, left, waves });
        assert_eq!(problem.kernels[0].bytes_to_free(&solved(&problem).frames[0], wanted), Some(freed));
        assert!(solved(&with(held - freed, wanted).0).chosen[buffer as usize]);
        assert!(!solved(&with(held - freed + 1, wanted).0).chosen[buffer as usize]);
    }
    let (problem, _) = with(100, 9000);
    assert_eq!(problem.kernels[0].bytes_to_free(&solved(&problem).frames[0], 9000), None);
}
