//! What holds for every answer, on seeded random problems.

use lds_solver::*;

use crate::random::{self, Scale};
use crate::{brute, check};

/// The seeds of a test: `count`, or as many as `LDS_SOLVER_SEEDS` says for a longer run.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("LDS_SOLVER_SEEDS").map_or(count, |text| text.parse().unwrap())
}

/// Whether a solution keeps every constraint. It must have faults exactly when it does not.
fn is_valid(seed: u64, problem: &Problem, solution: &Solution) -> bool {
    let (verdict, faults) = (check::check(problem, solution), &solution.faults);
    assert_eq!(faults.is_empty(), verdict.is_ok(), "seed {seed}: {verdict:?} {faults:?}");
    verdict.is_ok()
}

fn unchosen(solution: &Solution) -> Vec<FiringId> {
    (0..).zip(&solution.chosen).filter(|pair| !pair.1).map(|pair| pair.0).collect()
}

/// The best cost under each set of tiers that a best answer without optional firings has.
fn optima(answers: &[brute::Answer], tiers: &[usize]) -> Vec<Vec<i128>> {
    let plain = || answers.iter().filter(|answer| !answer.has_optional);
    let Some(baseline) = plain().next() else { return Vec::new() };
    let within = |tiers: &[usize], most: &[usize]| tiers.iter().zip(most).all(|(tier, most)| tier <= most);
    let baselines = plain().filter(|answer| answer.cost == baseline.cost && within(tiers, &answer.tiers));
    let best = |most: &brute::Answer| answers.iter().find(|answer| within(&answer.tiers, &most.tiers));
    baselines.filter_map(best).map(|answer| answer.cost.clone()).collect()
}

#[test]
fn tiny_problems_agree_with_brute_force() {
    let scale = Scale { kernels: 3, variables: 3, extras: 3, largest: 4, limit: 10 };
    let (mut solvable, mut proofs, mut missed) = (0, 0, 0);
    for seed in seeds(1500) {
        let problem = random::problem(seed, scale);
        let slots = check::contents(&problem, &vec![true; problem.firings.len()]).concat().len();
        if problem.firings.len() > 11 || slots > 6 {
            continue;
        }
        let solution = solve(&problem, DEFAULT_EFFORT);
        let answers = Vec::from_iter(brute::answers(&problem));
        let is_valid = is_valid(seed, &problem, &solution);
        let is_refused = !is_valid && !answers.is_empty();
        // Only conditions on several addresses or on sizes can hide an answer from the exact search.
        let is_joint = |late: &Late| match *late {
            Late::Address(variable, _) => problem.variables[variable as usize].size == 0,
            _ => matches!(late, Late::Distinct(_) | Late::Bytes(_)),
        };
        assert!(!is_refused || problem.late.iter().any(is_joint), "seed {seed}: {:?}", solution.faults);
        missed += u32::from(is_refused);
        for answer in &answers {
            let mut floors = solution.frames.iter().zip(&answer.sizes);
            assert!(floors.all(|(frame, &size)| frame.floor <= size), "seed {seed}: a floor is too high");
        }
        if !is_valid || answers.iter().all(|answer| answer.has_optional) {
            continue;
        }
        let cost = check::cost(&problem, &solution.chosen, &solution.frames);
        let is_best = optima(&answers, &check::tiers(&problem, &solution.frames)).contains(&cost);
        let is_proven = solution.groups.iter().all(|group| group.proven);
        assert!(is_best || !is_proven, "seed {seed}: {cost:?} is not the best");
        if let [group] = &solution.groups[..] {
            let plain = answers.iter().find(|answer| !answer.has_optional).unwrap();
            let apart = |level: usize| cost[level] - group.cost[level];
            let bound: Vec<_> = (0..cost.len()).map(|level| group.bound[level] + apart(level)).collect();
            assert!(bound <= cost && bound <= plain.cost, "seed {seed}: the bound is too high");
        }
        solvable += 1;
        proofs += u32::from(is_proven);
        missed += u32::from(!is_best);
    }
    println!("{solvable} solvable, {proofs} proven, {missed} not the best");
    assert!(proofs * 100 >= solvable * 95 && missed * 200 <= solvable && solvable > 500);
}

#[test]
fn larger_answers_are_valid_and_repeatable() {
    let scale = Scale { kernels: 9, variables: 25, extras: 10, largest: 64, limit: 900 };
    let mut valid = 0;
    for seed in seeds(150) {
        let (mut problem, effort) = (random::problem(seed, scale), seed as u32 % 3);
        problem.variables.iter_mut().for_each(|variable| variable.is_worth_padding = seed % 2 == 0);
        let solution = solve(&problem, effort);
        let is_valid = is_valid(seed, &problem, &solution);
        let again = solve(&problem, effort);
        assert_eq!((&solution.chosen, &solution.frames), (&again.chosen, &again.frames), "seed {seed}");
        let mut kernels: Vec<_> = solution.groups.iter().flat_map(|group| group.kernels.clone()).collect();
        kernels.sort();
        assert!(kernels.into_iter().eq(0..problem.kernels.len() as u32), "seed {seed}");
        valid += u32::from(is_valid);
    }
    assert!(valid > 100, "only {valid} had an answer");
}

#[test]
fn threads_change_no_answer() {
    let scale = Scale { kernels: 6, variables: 12, extras: 6, largest: 64, limit: 500 };
    let (mut faulty, mut valid) = (0, 0);
    for seed in seeds(40) {
        let problem = random::pieces(seed, scale, 8);
        let [alone, together] = [1, 4].map(|threads| solve_on(&problem, 1, &TieBreaks::default(), threads));
        assert_eq!(format!("{alone:?}"), format!("{together:?}"), "seed {seed}");
        *if is_valid(seed, &problem, &together) { &mut valid } else { &mut faulty } += 1;
    }
    assert!(valid > 0 && faulty > 0, "{valid} valid, {faulty} faulty");
}

#[test]
fn rejections_name_what_is_in_the_solution() {
    let scale = Scale { kernels: 5, variables: 10, extras: 10, largest: 64, limit: 400 };
    for seed in seeds(300) {
        let problem = random::problem(seed, scale);
        let solution = solve(&problem, 1);
        let losers = unchosen(&solution);
        for (rejection, &id) in rejections(&problem, &solution, &losers).iter().zip(&losers) {
            let firing = &problem.firings[id as usize];
            let is_true = match *rejection {
                Rejection::Parent(parent) => firing.parents.contains(&parent) && losers.contains(&parent),
                Rejection::Unmet(position) => position < firing.requires.len(),
                Rejection::OverBudget { wanted, left, .. } => wanted > left,
                Rejection::Outbid { winner, term } => {
                    winner.is_none_or(|winner| !losers.contains(&winner))
                        && term.is_none_or(|term| term.1 > 0)
                }
                Rejection::Unclaimable(site) => problem.sites[site as usize] == Site::MadeBy(id),
                Rejection::BadAddress(variable) => (variable as usize) < problem.variables.len(),
            };
            assert!(is_true, "seed {seed}, firing {id}: {rejection:?}");
        }
    }
}
